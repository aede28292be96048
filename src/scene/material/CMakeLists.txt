target_sources(dapple_scene PRIVATE alpha_tests.c animation.c images.c materials.c sampling.c)
