target_sources(dapple PRIVATE opacity.c set.c split.c stats.c)
