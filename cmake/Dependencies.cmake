# Finds what each part needs. Each optional package gives DAPPLE_HAVE_<NAME> to CMake and
# DP_HAVE_<NAME>, 0 or 1, to the compiler.

# dapple_optional(NAME PART PURPOSE): calls find_optional_<NAME>, which sets `found`, if PART is built.
macro(dapple_optional name part purpose)
    set(DAPPLE_WITH_${name} AUTO CACHE STRING "${purpose}: ON, OFF, or AUTO to use it if found")
    set_property(CACHE DAPPLE_WITH_${name} PROPERTY STRINGS AUTO ON OFF)
    set(found FALSE)
    if(${part} AND DAPPLE_WITH_${name})
        cmake_language(CALL find_optional_${name})
        if(found)
            message(STATUS "Dapple: with ${purpose}")
        elseif(DAPPLE_WITH_${name} STREQUAL "AUTO")
            message(STATUS "Dapple: WITHOUT ${purpose}, which was not found")
        else()
            message(FATAL_ERROR "Not found: ${purpose}. Install it, or pass -DDAPPLE_WITH_${name}=OFF.")
        endif()
    endif()
    set(DAPPLE_HAVE_${name} ${found})
    list(APPEND DAPPLE_HAVE_DEFINITIONS DP_HAVE_${name}=$<BOOL:${found}>)
endmacro()

macro(find_optional_WEBP)
    pkg_check_modules(WEBP QUIET IMPORTED_TARGET libwebp)
    set(found ${WEBP_FOUND})
endmacro()

macro(find_optional_DRACO)
    pkg_check_modules(DRACO QUIET IMPORTED_TARGET draco)
    set(found ${DRACO_FOUND})
    if(found)
        enable_language(CXX)
    endif()
endmacro()

macro(find_optional_MESHOPTIMIZER)
    find_package(meshoptimizer QUIET CONFIG)
    set(found ${meshoptimizer_FOUND})
endmacro()

# Version 4 or 3, as the target `embree`. DP_EMBREE_MAJOR says which.
macro(find_optional_EMBREE)
    find_package(embree QUIET CONFIG)
    set(found ${embree_FOUND})
    if(found)
        list(APPEND DAPPLE_HAVE_DEFINITIONS DP_EMBREE_MAJOR=${embree_VERSION_MAJOR})
    endif()
endmacro()

# The builder needs the headers alone. The command also has shaders to compile, and loads Vulkan with volk.
macro(find_optional_VULKAN)
    find_path(DAPPLE_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include)
    find_program(DAPPLE_GLSLANG NAMES glslang glslangValidator HINTS ENV VULKAN_SDK PATH_SUFFIXES bin)
    find_path(DAPPLE_VOLK_INCLUDE_DIR volk.c HINTS ENV VULKAN_SDK PATH_SUFFIXES include include/volk)
    if(DAPPLE_VULKAN_INCLUDE_DIR AND ((DAPPLE_GLSLANG AND DAPPLE_VOLK_INCLUDE_DIR) OR NOT DAPPLE_BUILD_COMMAND))
        set(found TRUE)
    endif()
endmacro()

find_package(Threads REQUIRED)
find_file(DAPPLE_XXHASH_HEADER xxhash.h HINTS /usr/include CMAKE_FIND_ROOT_PATH_BOTH)
if(NOT DAPPLE_XXHASH_HEADER)
    message(FATAL_ERROR "Dapple needs xxhash.h. Install xxHash, or pass -DDAPPLE_XXHASH_HEADER=FILE.")
endif()
# A copy in a folder of its own serves any target, without the host's other headers.
set(DAPPLE_XXHASH_INCLUDE_DIR ${PROJECT_BINARY_DIR}/xxhash CACHE INTERNAL "")
configure_file(${DAPPLE_XXHASH_HEADER} ${DAPPLE_XXHASH_INCLUDE_DIR}/xxhash.h COPYONLY)

if(DAPPLE_BUILD_SCENE)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
    pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
    pkg_check_modules(JPEG REQUIRED IMPORTED_TARGET libjpeg)
    pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
    pkg_check_modules(LZ4 QUIET IMPORTED_TARGET liblz4) # for the benchmark to compare with
    pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
endif()

set(DAPPLE_HAVE_DEFINITIONS "")
dapple_optional(WEBP DAPPLE_BUILD_SCENE "libwebp, for WebP images")
dapple_optional(DRACO DAPPLE_BUILD_SCENE "Draco, for compressed geometry")
dapple_optional(MESHOPTIMIZER DAPPLE_BUILD_SCENE "meshoptimizer, for compressed buffers")
dapple_optional(EMBREE DAPPLE_BUILD_COMMAND "Embree, for rendering on the CPU")
dapple_optional(VULKAN TRUE "Vulkan (its headers, and glslang and volk for the command)")
