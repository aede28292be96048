add_executable(example-shadow main.c engine.c)
target_link_libraries(example-shadow PRIVATE dapple::scene example_vulkan $<$<PLATFORM_ID:Linux>:m>)
dapple_embed_shader(example-shadow shadow shadow.comp)
dapple_embed_shader(example-shadow shadow_khr shadow.comp RAY_QUERY_MODE)
