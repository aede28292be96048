target_sources(dapple_scene PRIVATE blend_coverage.c cut_outs.c describe.c geometry.c load.c meshes.c micromaps.c
    recipe.c scene.c textures.c vertex_alpha.c weights.c)
