target_sources(dapple PRIVATE opacity.c set.c stats.c)
