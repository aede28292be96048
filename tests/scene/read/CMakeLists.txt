dapple_test(scene_geometry SOURCES geometry_test.c LIBRARIES test_sketch)
dapple_test(scene_materials SOURCES materials_test.c LIBRARIES test_sketch test_images)
dapple_test(scene_stored SOURCES stored_test.c LIBRARIES test_sketch)
dapple_test(scene_corpus SOURCES corpus_test.c LIBRARIES test_sketch)
