target_sources(dapple_scene PRIVATE alpha_tests.c animation.c geometry.c images.c materials.c meshes.c
    obsolete.c resident.c scene.c stored.c weights.c)
