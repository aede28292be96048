# The reference renderer, for the command, the benchmark and the tests. It is not installed.
add_library(dapple_render STATIC accel.c camera.c camera_search.c frame.c model.c model_images.c parts.c
    picture.c)
dapple_compile_options(dapple_render)
target_link_libraries(dapple_render PUBLIC dapple_scene)

if(DAPPLE_HAVE_EMBREE)
    target_sources(dapple_render PRIVATE cpu/scene.c cpu/trace.c)
    target_link_libraries(dapple_render PRIVATE embree)
endif()

if(DAPPLE_HAVE_VULKAN)
    target_sources(dapple_render PRIVATE vulkan/backend.c vulkan/filter_check.c vulkan/launch.c
        vulkan/pipelines.c vulkan/structures.c vulkan/textures.c)
    target_link_libraries(dapple_render PRIVATE dapple_vk_device)
    dapple_embed_shader(dapple_render generation shaders/draw.rgen)
    dapple_embed_shader(dapple_render generation_extension shaders/draw.rgen MICROMAP_EXTENSION)
    dapple_embed_shader(dapple_render missed shaders/missed.rmiss)
    dapple_embed_shader(dapple_render unblocked shaders/unblocked.rmiss)
    dapple_embed_shader(dapple_render find_closest shaders/candidate.rahit QUERY_KIND=FIND_CLOSEST)
    dapple_embed_shader(dapple_render find_ties shaders/candidate.rahit QUERY_KIND=FIND_TIES)
    dapple_embed_shader(dapple_render find_any shaders/candidate.rahit QUERY_KIND=FIND_ANY)
    dapple_embed_shader(dapple_render closest shaders/closest.rchit)
    dapple_embed_shader(dapple_render query shaders/draw.comp)
    dapple_embed_shader(dapple_render query_ext shaders/draw.comp MICROMAP_EXTENSION)
    dapple_embed_shader(dapple_render query_khr shaders/draw.comp MICROMAP_EXTENSION RAY_QUERY_MODE)
    dapple_embed_shader(dapple_render filter_check shaders/filter_check.comp)
endif()
