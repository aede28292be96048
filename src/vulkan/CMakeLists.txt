dapple_library(dapple_vulkan vulkan)
target_include_directories(dapple_vulkan SYSTEM PUBLIC $<BUILD_INTERFACE:${DAPPLE_VULKAN_INCLUDE_DIR}>)
target_link_libraries(dapple_vulkan PUBLIC dapple)

add_subdirectory(device)
add_subdirectory(builder)
if(DAPPLE_GLSLANG)
    add_subdirectory(baker)
else()
    message(STATUS "Dapple: glslang was not found, so the Vulkan library has the builder but not the baker")
endif()

dapple_shared_library(dapple_vulkan)
