# Support code for any library. The static core holds it for the other static ones.
add_library(dapple_base OBJECT bc7.c blocks.c error.c keys.c memory.c workers.c)
dapple_platform_sources(dapple_base threads)
dapple_compile_options(dapple_base)
target_include_directories(dapple_base PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(dapple_base SYSTEM PRIVATE ${DAPPLE_XXHASH_INCLUDE_DIR})
