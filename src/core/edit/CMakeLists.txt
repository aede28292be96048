target_sources(dapple PRIVATE combine.c derive.c remap.c rotate.c)
