# Each public header must compile by itself, twice over, as C99 and as C++11.
set(languages c)
if(NOT CMAKE_CROSSCOMPILING)
    enable_language(CXX)
    list(APPEND languages cpp)
endif()

add_library(headers_alone OBJECT)
dapple_compile_options(headers_alone)
set_target_properties(headers_alone PROPERTIES C_STANDARD 99 CXX_STANDARD 11 CXX_EXTENSIONS OFF
    INCLUDE_DIRECTORIES "" COMPILE_DEFINITIONS "" COMPILE_WARNING_AS_ERROR ON)
target_link_libraries(headers_alone PRIVATE dapple $<TARGET_NAME_IF_EXISTS:dapple_vulkan>)

set(folder ${PROJECT_SOURCE_DIR}/include/dapple)
file(GLOB headers RELATIVE ${folder} CONFIGURE_DEPENDS ${folder}/*.h)
if(NOT DAPPLE_HAVE_VULKAN)
    list(REMOVE_ITEM headers vulkan.h vulkan_bake.h)
endif()
if(DAPPLE_OPTIX_DIR)
    target_include_directories(headers_alone SYSTEM PRIVATE ${DAPPLE_OPTIX_DIR}/include)
else()
    list(REMOVE_ITEM headers optix.h)
endif()
if(TARGET example_d3d12)
    target_link_libraries(headers_alone PRIVATE example_d3d12)
    if(NOT WIN32) # what Microsoft's headers ask for there
        set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/d3d12.h.c ${CMAKE_CURRENT_BINARY_DIR}/d3d12.h.cpp
            PROPERTIES COMPILE_OPTIONS "-include;wsl/winadapter.h")
    endif()
else()
    list(REMOVE_ITEM headers d3d12.h)
endif()
foreach(header IN LISTS headers)
    foreach(language IN LISTS languages)
        file(CONFIGURE OUTPUT ${header}.${language}
            CONTENT "#include <dapple/${header}>\n#include <dapple/${header}>\n")
        target_sources(headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${header}.${language})
    endforeach()
endforeach()
