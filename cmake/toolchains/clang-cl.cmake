# 64-bit Windows in the manner of MSVC, from Linux: clang-cl and lld-link, with Wine's headers and import
# libraries (Debian's libwine-dev) in place of Microsoft's. On Windows itself no toolchain file is needed.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

# Debian has these under their plain names only in LLVM's own folder.
execute_process(COMMAND llvm-config --bindir OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
set(CMAKE_C_COMPILER ${llvm}/clang-cl)
set(CMAKE_C_COMPILER_TARGET x86_64-pc-windows-msvc)
set(CMAKE_LINKER ${llvm}/lld-link)
set(CMAKE_AR ${llvm}/llvm-lib)
set(CMAKE_RC_COMPILER ${llvm}/llvm-rc)

# Wine's runtime has no stack cookies.
set(CMAKE_C_FLAGS_INIT "-D_UCRT -imsvc /usr/include/wine/wine/msvcrt -imsvc /usr/include/wine/wine/windows /GS-")
set(CMAKE_C_STANDARD_LIBRARIES "" CACHE STRING "")
set(CMAKE_EXE_LINKER_FLAGS_INIT "/nodefaultlib /manifest:no /libpath:/usr/lib/x86_64-linux-gnu/wine/x86_64-windows \
libucrtbase.a libwinecrt0.a libkernel32.a libntdll.a")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${CMAKE_EXE_LINKER_FLAGS_INIT} /entry:DllMainCRTStartup")
