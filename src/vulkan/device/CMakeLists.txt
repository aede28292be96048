target_sources(dapple_vulkan PRIVATE device.c enable.c heap.c support.c)
