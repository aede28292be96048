target_sources(dapple_scene PRIVATE accessors.c buffers.c document.c draco.c json.c meshopt.c
    micromap_extension.c nodes.c old_bake.c open.c primitives.c uri.c)

if(DAPPLE_HAVE_MESHOPTIMIZER)
    target_link_libraries(dapple_scene PRIVATE meshoptimizer::meshoptimizer)
endif()
if(DAPPLE_HAVE_DRACO)
    target_sources(dapple_scene PRIVATE draco_decoder.cpp)
    target_link_libraries(dapple_scene PRIVATE PkgConfig::DRACO)
endif()
