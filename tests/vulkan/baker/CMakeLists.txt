dapple_test_library(test_device_bakes SOURCES device_bakes.c LIBRARIES dapple_vk_device test_bakes)

dapple_test(vulkan_bake_exact SOURCES exact_test.c LIBRARIES test_device_bakes LABELS vulkan)
