# A project that uses Dapple: an installed one, or the repository at DAPPLE_URL.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(DAPPLE_URL)
    include(FetchContent)
    FetchContent_Declare(dapple GIT_REPOSITORY ${DAPPLE_URL} GIT_TAG ${DAPPLE_TAG})
    FetchContent_MakeAvailable(dapple)
else()
    find_package(dapple 0.1 REQUIRED)
endif()

add_executable(bake_arrays bake_arrays.c)
target_link_libraries(bake_arrays PRIVATE dapple::dapple)

if(NOT DAPPLE_URL)
    find_package(dapple 0.1 REQUIRED COMPONENTS scene)
    add_executable(bake_scene bake_scene.c)
    target_link_libraries(bake_scene PRIVATE dapple::scene)

    add_executable(bake_scene_shared bake_scene.c)
    target_link_libraries(bake_scene_shared PRIVATE dapple::scene_shared)
    file(READ ${dapple_SHADER_DIR}/dapple/lookup.glsl shader)
endif()

if(TARGET dapple::vulkan)
    add_executable(use_vulkan use_vulkan.c)
    target_link_libraries(use_vulkan PRIVATE dapple::vulkan)
endif()
