target_sources(dapple_scene PRIVATE clock.c depfile.c guard.c file.c json.c machine.c output.c path.c text.c)
