# A Vulkan device for the project's own programs and tests. It is not installed.
add_library(dapple_vk_device STATIC buffer.c device.c image.c instance.c structure.c submit.c)
dapple_compile_options(dapple_vk_device)
target_include_directories(dapple_vk_device PUBLIC ..)
target_include_directories(dapple_vk_device SYSTEM PUBLIC ${DAPPLE_VOLK_INCLUDE_DIR})
target_compile_definitions(dapple_vk_device PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(dapple_vk_device PUBLIC dapple_vulkan PRIVATE ${CMAKE_DL_LIBS})
