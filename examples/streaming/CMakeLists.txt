add_executable(example-streaming main.c texture.c)
target_link_libraries(example-streaming PRIVATE example_vulkan $<$<PLATFORM_ID:Linux>:m>)
