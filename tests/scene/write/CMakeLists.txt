dapple_test(scene_write SOURCES write_test.c LIBRARIES test_gltf_builder)
