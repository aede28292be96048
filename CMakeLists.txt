cmake_minimum_required(VERSION 3.21)

file(STRINGS include/dapple/base.h version_line REGEX "define DAPPLE_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(dapple VERSION ${version} DESCRIPTION "Exact, fast opacity micromaps" LANGUAGES C)

include(CMakeDependentOption)
# On Windows the scene library and the command need MinGW's <strings.h> and <getopt.h>.
cmake_dependent_option(DAPPLE_BUILD_SCENE "Build the scene library: glTF, images and settings"
    ${PROJECT_IS_TOP_LEVEL} "NOT MSVC" OFF)
cmake_dependent_option(DAPPLE_BUILD_COMMAND "Build the dapple command and the benchmark"
    ${PROJECT_IS_TOP_LEVEL} DAPPLE_BUILD_SCENE OFF)
option(DAPPLE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(DAPPLE_INSTALL "Add the install rules, shared libraries and packages" ${PROJECT_IS_TOP_LEVEL})
option(DAPPLE_WERROR "Treat warnings as errors" OFF)
set(DAPPLE_SANITIZE "" CACHE STRING "Value of -fsanitize=, such as address,undefined")

set(dapple_SHADER_DIR ${PROJECT_SOURCE_DIR}/shaders CACHE INTERNAL "")
set(DAPPLE_SHADER_INCLUDE_DIRS ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tools)
include(cmake/Shaders.cmake)
include(cmake/Dependencies.cmake)
include(cmake/CompileOptions.cmake)
include(cmake/Libraries.cmake)

add_subdirectory(src)

if(DAPPLE_BUILD_COMMAND)
    set(DAPPLE_EXAMPLE_TREE ${PROJECT_BINARY_DIR}/examples/tree.glb)
    add_subdirectory(tools)
    add_subdirectory(examples)
endif()

if(DAPPLE_INSTALL AND NOT DAPPLE_SANITIZE)
    include(cmake/package/Install.cmake)
endif()

if(DAPPLE_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
