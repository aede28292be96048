add_library(test_layer MODULE attachments.c commands.c dispatch.c execute.c hazards.c micromaps.c objects.c
    pipelines.c)
dapple_compile_options(test_layer)
target_include_directories(test_layer SYSTEM PRIVATE ${DAPPLE_VULKAN_INCLUDE_DIR})
target_compile_definitions(test_layer PRIVATE VK_NO_PROTOTYPES)
file(GENERATE OUTPUT manifest.json INPUT manifest.json.in)
target_link_libraries(test_layer PRIVATE Threads::Threads)
