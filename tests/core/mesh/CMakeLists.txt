dapple_test(mips SOURCES mips_test.c)
dapple_test(fingerprint SOURCES fingerprint_test.c)
dapple_test(coverage SOURCES coverage_test.c)
dapple_test(mesh_inputs SOURCES inputs_test.c LIBRARIES test_bakes LABELS threads)
