add_executable(dapple_command main.c bake_notes.c baker.c freshness.c input.c ordered_jobs.c outputs.c summary.c
    bake.c device.c export.c inspect.c render.c render_options.c report.c verify.c)
add_executable(dapple::command ALIAS dapple_command)
dapple_compile_options(dapple_command)
set_target_properties(dapple_command PROPERTIES
    OUTPUT_NAME dapple RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(dapple_command PRIVATE dapple_console dapple_export dapple_render dapple_report
    $<TARGET_NAME_IF_EXISTS:dapple_vk_device>)
