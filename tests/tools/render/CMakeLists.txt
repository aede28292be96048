dapple_test_library(test_render_scene SOURCES test_scene.c LIBRARIES dapple_render test_meshes test_files)

function(backend_test name backend)
    dapple_test(render_${name} SOURCES backend_test.c LIBRARIES test_render_scene LABELS ${ARGN})
    target_compile_definitions(test_render_${name} PRIVATE BACKEND=DP_BACKEND_${backend})
endfunction()

if(DAPPLE_HAVE_EMBREE)
    backend_test(cpu CPU)
    dapple_test(render_command SOURCES command_test.c LIBRARIES test_card)
endif()

if(DAPPLE_HAVE_VULKAN)
    backend_test(pipeline VULKAN_PIPELINE vulkan)
    backend_test(query VULKAN_QUERY vulkan)
    set_property(TEST render_pipeline render_query APPEND PROPERTY
        ENVIRONMENT VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation)
    set_tests_properties(render_pipeline render_query PROPERTIES FAIL_REGULAR_EXPRESSION "Validation Error")

    set(shaders ${PROJECT_SOURCE_DIR}/tools/render/shaders)
    dapple_test(spirv SOURCES spirv_test.c)
    dapple_embed_shader(test_spirv without ray_query_mode.comp WITHOUT)
    dapple_embed_shader(test_spirv constant ray_query_mode.comp)
    dapple_embed_shader(test_spirv specialized ray_query_mode.comp DAPPLE_RAY_QUERY_MODE_ID=7)
    dapple_embed_shader(test_spirv plain_query ${shaders}/draw.comp)
    dapple_embed_shader(test_spirv khr_query ${shaders}/draw.comp MICROMAP_EXTENSION RAY_QUERY_MODE)
    dapple_embed_shader(test_spirv extension_generation ${shaders}/draw.rgen MICROMAP_EXTENSION)
endif()
