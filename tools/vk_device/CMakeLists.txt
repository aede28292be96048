# A Vulkan device for the project's own programs and tests. It is not installed.
add_library(dapple_gpu STATIC buffer.c device.c instance.c structure.c submit.c)
dapple_compile_options(dapple_gpu)
target_include_directories(dapple_gpu SYSTEM PUBLIC ${DAPPLE_VULKAN_INCLUDE_DIR})
target_include_directories(dapple_gpu PUBLIC ..)
target_compile_definitions(dapple_gpu PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(dapple_gpu PUBLIC dapple_vulkan PRIVATE ${CMAKE_DL_LIBS})
