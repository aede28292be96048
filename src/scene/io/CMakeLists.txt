target_sources(dapple_scene PRIVATE depfile.c file.c guard.c json.c output.c path.c text.c watch.c)
dapple_platform_sources(dapple_scene files system)
