# 64-bit Windows, with MinGW. Wine runs the tests.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
# So that nothing of MinGW has to be shipped beside a program or a DLL.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -static)

# Libraries come from one prefix, and never from this machine's own folders.
set(DAPPLE_WINDOWS_PREFIX $ENV{DAPPLE_WINDOWS_PREFIX} CACHE PATH "The dependencies, as static libraries")
if(NOT DAPPLE_WINDOWS_PREFIX)
    cmake_path(SET DAPPLE_WINDOWS_PREFIX NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/windows-dependencies)
endif()
set(CMAKE_FIND_ROOT_PATH ${DAPPLE_WINDOWS_PREFIX})
set(CMAKE_PREFIX_PATH ${DAPPLE_WINDOWS_PREFIX})
foreach(kind IN ITEMS LIBRARY INCLUDE PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_LIBDIR} ${DAPPLE_WINDOWS_PREFIX}/lib/pkgconfig)
set(ENV{PKG_CONFIG_PATH} "")
set(PKG_CONFIG_ARGN --static CACHE STRING "")
