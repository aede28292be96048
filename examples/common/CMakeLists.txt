# The Vulkan set-up that the examples share. volk loads Vulkan at run time.
find_path(DAPPLE_VOLK_INCLUDE_DIR volk.c HINTS ENV VULKAN_SDK PATH_SUFFIXES include include/volk REQUIRED)
add_library(example_vulkan STATIC vulkan_setup.c)
target_include_directories(example_vulkan PUBLIC .)
target_include_directories(example_vulkan SYSTEM PUBLIC ${DAPPLE_VOLK_INCLUDE_DIR})
target_compile_definitions(example_vulkan PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(example_vulkan PUBLIC dapple::vulkan PRIVATE ${CMAKE_DL_LIBS})
