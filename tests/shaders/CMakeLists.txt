dapple_test(shader_lookup SOURCES lookup_test.c LIBRARIES dapple_vk_device LABELS vulkan)
dapple_embed_shader(test_shader_lookup glsl lookup.comp)
dapple_embed_shader(test_shader_lookup hlsl lookup.comp.hlsl)
