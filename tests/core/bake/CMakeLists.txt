dapple_test_library(test_meshes SOURCES oracle.c paint.c strict_host.c test_mesh.c LIBRARIES dapple)
dapple_test_library(test_bakes SOURCES bakes.c LIBRARIES test_meshes)

dapple_test(bake_exact SOURCES exact_test.c LIBRARIES test_bakes)
dapple_test(bake_backend SOURCES backend_test.c LIBRARIES test_bakes LABELS threads)
dapple_test(bake_cases SOURCES cases_test.c LIBRARIES test_bakes)
dapple_test(bake_same_bytes SOURCES same_bytes_test.c LIBRARIES test_bakes LABELS threads)
dapple_test(bake_failure SOURCES failure_test.c LIBRARIES test_bakes LABELS threads)
dapple_test(bake_large SOURCES large_test.c LIBRARIES test_bakes LABELS slow)
