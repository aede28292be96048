# What any of our programs needs: arguments, help, messages, tables, Ctrl-C and the exit status.
add_library(dapple_console STATIC bake_options.c console.c help.c holds_for.c options.c run.c table.c)
dapple_platform_sources(dapple_console terminal)
dapple_compile_options(dapple_console)
target_link_libraries(dapple_console PUBLIC dapple_scene PkgConfig::JANSSON)
