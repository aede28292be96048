dapple_test(tree SOURCES tree_test.c)
