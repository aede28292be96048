dapple_test_library(test_device_bakes SOURCES device_bakes.c LIBRARIES dapple_vk_device test_bakes)

dapple_test(vulkan_bake_exact SOURCES exact_test.c LIBRARIES test_device_bakes LABELS vulkan)
dapple_test(vulkan_bake_images SOURCES images_test.c LIBRARIES test_device_bakes LABELS vulkan)
dapple_test(vulkan_bake_resident SOURCES resident_test.c LIBRARIES test_device_bakes LABELS vulkan)
dapple_test(vulkan_bake_search SOURCES search_test.c LIBRARIES test_device_bakes LABELS vulkan)
dapple_test(vulkan_bake_packing SOURCES packing_test.c LIBRARIES test_device_bakes LABELS vulkan)
# With more threads than cores, lavapipe runs workgroups out of order.
set_property(TEST vulkan_bake_packing APPEND PROPERTY ENVIRONMENT LP_NUM_THREADS=8)
dapple_test(vulkan_bake_frames SOURCES frames_test.c LIBRARIES test_device_bakes test_rig LABELS vulkan)

dapple_test(vulkan_bake_programs SOURCES programs_test.c LIBRARIES test_rig test_command LABELS vulkan corpus)
target_compile_definitions(test_vulkan_bake_programs PRIVATE STREAMING_PROGRAM="$<TARGET_FILE:example-streaming>")
add_dependencies(test_vulkan_bake_programs example-streaming)
