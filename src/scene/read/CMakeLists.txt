target_sources(dapple_scene PRIVATE geometry.c load.c meshes.c micromaps.c scene.c weights.c)
