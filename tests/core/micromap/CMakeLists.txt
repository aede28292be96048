dapple_test(curve SOURCES curve_test.c)
dapple_test(opacity SOURCES opacity_test.c)
dapple_test(stats SOURCES stats_test.c)
dapple_test(api_layout SOURCES api_layout_test.c)
