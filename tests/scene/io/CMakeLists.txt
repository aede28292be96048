dapple_test(io SOURCES io_test.c LIBRARIES test_files)
