# The examples. They are part of Dapple's own build, and also build alone against an installed Dapple:
#
#     cmake -S examples -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.21)
if(NOT TARGET dapple::dapple)
    project(dapple_examples C)
    find_package(dapple 0.1 REQUIRED)
endif()

set(CMAKE_C_STANDARD 17)
# Dapple's own build has its warnings and sanitizers in these, and its private folders in the last.
add_compile_options(${DAPPLE_COMPILE_OPTIONS})
add_link_options(${DAPPLE_LINK_OPTIONS})
unset(DAPPLE_SHADER_INCLUDE_DIRS)

add_subdirectory(tree)
add_subdirectory(library)
add_subdirectory(migrate)

set(DAPPLE_OPTIX_DIR "" CACHE PATH "The OptiX SDK, to build its example")
if(DAPPLE_OPTIX_DIR AND TARGET dapple::scene)
    add_subdirectory(optix)
endif()

set(DAPPLE_D3D12_DIR "" CACHE PATH "Direct3D 12 headers with DXR 1.2, to build its example")
if(DAPPLE_D3D12_DIR)
    add_subdirectory(d3d12)
endif()

if(TARGET dapple::vulkan AND DAPPLE_GLSLANG)
    add_subdirectory(common)
    add_subdirectory(shaders)
    add_subdirectory(shadow)
    add_subdirectory(streaming)
endif()
