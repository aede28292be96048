dapple_test(d3d12 SOURCES d3d12_test.c LIBRARIES test_rig example_d3d12 LABELS vulkan)
