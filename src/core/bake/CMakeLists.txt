target_sources(dapple PRIVATE
    bake.c corners.c jobs.c material_classes.c measure.c mip_key.c refine.c texture_batches.c texture_cache.c)

add_subdirectory(cpu)
