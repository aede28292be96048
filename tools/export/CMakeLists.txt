add_library(dapple_export STATIC export.c pack_file.c)
dapple_compile_options(dapple_export)
target_link_libraries(dapple_export PUBLIC dapple_scene PRIVATE PkgConfig::JANSSON)
