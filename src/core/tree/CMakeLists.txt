target_sources(dapple PRIVATE store.c tree.c tree_states.c)
