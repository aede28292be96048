target_sources(dapple PRIVATE
    aims.c bake.c baker.c batches.c corners.c groups.c levels.c material_classes.c
    measure.c mip_key.c probes.c refine.c repeated_groups.c results.c uniform_groups.c)

add_subdirectory(cpu)
