dapple_test(scene_geometry SOURCES geometry_test.c LIBRARIES test_gltf_builder)
dapple_test(scene_stored SOURCES stored_test.c LIBRARIES test_gltf_builder)
dapple_test(scene_corpus SOURCES corpus_test.c LIBRARIES test_gltf_builder)
