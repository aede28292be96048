dapple_test(plan_layout SOURCES layout_test.c LIBRARIES test_bakes)
dapple_test(plan_curve SOURCES curve_test.c LIBRARIES test_bakes)
dapple_test(plan_budget SOURCES budget_test.c LIBRARIES test_bakes)
dapple_test(split SOURCES split_test.c)
