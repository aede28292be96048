add_executable(dapple-bench main.c model.c option_lists.c program.c results.c timing.c
    generate/generate.c generate/leaves.c
    bakers/compare.c bakers/floor.c bakers/common_input.c bakers/quality.c bakers/peer_run.c)
dapple_compile_options(dapple-bench)
set_target_properties(dapple-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_property(SOURCE program.c PROPERTY COMPILE_DEFINITIONS DAPPLE_PROGRAM="$<TARGET_FILE:dapple_command>")
add_dependencies(dapple-bench dapple_command)

# bench_peer(NAME SOURCE HEADER LIBRARY_NAME...): builds a peer in if DAPPLE_BENCH_<NAME>_DIR is given, to
# CMake or in the environment.
set(baker_names dapple)
function(bench_peer name source header)
    set(variable DAPPLE_BENCH_${name}_DIR)
    set(${variable} "" CACHE PATH "A build of the peer, with include/ and lib/")
    set(folder "${${variable}}")
    if(NOT folder)
        set(folder "$ENV{${variable}}")
    endif()
    target_compile_definitions(dapple-bench PRIVATE BENCH_HAVE_${name}=$<BOOL:${folder}>)
    if(NOT folder)
        return()
    endif()
    set(${variable} "${folder}" CACHE PATH "A build of the peer, with include/ and lib/" FORCE)
    find_library(library NAMES ${ARGN} PATHS ${folder}/lib NO_DEFAULT_PATH NO_CACHE)
    if(NOT library OR NOT EXISTS ${folder}/include/${header})
        message(FATAL_ERROR "${variable} is ${folder}, which needs include/${header} and, in lib/, one of: ${ARGN}")
    endif()
    add_library(bench_${name} OBJECT bakers/${source})
    dapple_compile_options(bench_${name})
    target_include_directories(bench_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_include_directories(bench_${name} SYSTEM PRIVATE ${folder}/include)
    # A static build of a peer leaves the libraries that it uses to us.
    file(GLOB archives ${folder}/lib/*.a)
    target_link_libraries(dapple-bench PRIVATE bench_${name} ${library} ${archives})
    set_target_properties(dapple-bench PROPERTIES LINKER_LANGUAGE CXX)
    string(TOLOWER ${name} lower_name)
    set(baker_names ${baker_names},${lower_name} PARENT_SCOPE)
endfunction()

if(DAPPLE_BENCH_NVIDIA_DIR OR DAPPLE_BENCH_MESHOPT_DIR
        OR DEFINED ENV{DAPPLE_BENCH_NVIDIA_DIR} OR DEFINED ENV{DAPPLE_BENCH_MESHOPT_DIR})
    enable_language(CXX)
endif()
bench_peer(NVIDIA nvidia.cpp omm.h omm-lib omm-sdk omm)
bench_peer(MESHOPT meshopt.c meshoptimizer.h meshoptimizer meshopt)

# After the peers, so that the baker in use is theirs even if the scene library's meshoptimizer has one.
target_link_libraries(dapple-bench PRIVATE dapple_console dapple_textures)

# bench_suite(NAME [LIBRARY]...): adds suites/NAME.c. Suites run in this order.
macro(bench_suite name)
    target_sources(dapple-bench PRIVATE suites/${name}.c)
    target_link_libraries(dapple-bench PRIVATE ${ARGN})
    string(APPEND suite_list "SUITE(${name})")
endmacro()

bench_suite(speed)
bench_suite(two_state)
bench_suite(budget)
bench_suite(modes)
bench_suite(threads)
bench_suite(memory)
bench_suite(verify)
bench_suite(images)
bench_suite(gltf)
if(DAPPLE_HAVE_VULKAN)
    bench_suite(vulkan dapple_vk_device)
endif()
bench_suite(frames dapple_render)
bench_suite(forest dapple_render)
target_sources(dapple-bench PRIVATE frames/frames.c)
if(LZ4_FOUND)
    bench_suite(pack PkgConfig::LZ4 PkgConfig::ZSTD)
endif()

set_property(SOURCE main.c PROPERTY COMPILE_DEFINITIONS
    "BENCH_SUITES=${suite_list}" BENCH_BAKER_NAMES="${baker_names}")
