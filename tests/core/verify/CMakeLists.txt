dapple_test(verify SOURCES verify_test.c LIBRARIES test_meshes LABELS threads)
