target_sources(dapple_scene PRIVATE binary.c materials.c micromaps.c output_document.c print.c resources.c
    shared_accessors.c write.c)
