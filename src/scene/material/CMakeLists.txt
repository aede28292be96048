target_sources(dapple_scene PRIVATE alpha_tests.c alpha_texture.c idle_rules.c images.c materials.c sampling.c
    motion/animation.c motion/hubs.c motion/interactivity.c motion/motion.c motion/pointer.c motion/vrm.c)
