target_sources(dapple PRIVATE backend.c classify.c isa.c prepared.c pyramid.c texture_cache.c sampled_mip.c)

# Whether the compiler has the vector types and the flags of GCC. clang-cl takes those flags behind a prefix.
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    set(gnu_vectors TRUE)
endif()

# dapple_kernel(NAME [FLAG...]): the kernel, compiled for one instruction set.
function(dapple_kernel name)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/kernel/${name}.c)
    target_sources(dapple PRIVATE ${source})
    if(gnu_vectors)
        # Its plain loops count on the vectoriser.
        set(prefix $<$<BOOL:${MSVC}>:/clang:>)
        list(TRANSFORM ARGN PREPEND ${prefix} OUTPUT_VARIABLE flags)
        set_source_files_properties(${source} TARGET_DIRECTORY dapple
            PROPERTIES COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:${prefix}-O3>;${flags}")
    endif()
endfunction()

dapple_kernel(scalar)

if(gnu_vectors)
    include(CheckSymbolExists)
    check_symbol_exists(__x86_64__ "" DAPPLE_TARGET_X86_64)
    check_symbol_exists(__aarch64__ "" DAPPLE_TARGET_AARCH64)
endif()

if(DAPPLE_TARGET_X86_64)
    set(avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
    # GCC does not align the stack for wide vectors on Windows.
    if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
        list(APPEND avx2 -Wa,-muse-unaligned-vector-move)
    endif()
    dapple_kernel(sse2)
    dapple_kernel(avx2 ${avx2})
    dapple_kernel(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
    target_compile_definitions(dapple PRIVATE DP_KERNELS_X86)
elseif(DAPPLE_TARGET_AARCH64)
    dapple_kernel(neon)
    target_compile_definitions(dapple PRIVATE DP_KERNELS_ARM)
endif()
