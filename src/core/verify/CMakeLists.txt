target_sources(dapple PRIVATE claim.c queue.c ranges.c search.c verify.c)
