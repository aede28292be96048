dapple_test(remap SOURCES remap_test.c LIBRARIES test_bakes)
dapple_test(combine SOURCES combine_test.c LIBRARIES test_bakes)
