target_sources(dapple_scene PRIVATE
    bc7.c blocks.c dds.c gpu_image.c image.c jpeg.c ktx2.c pixels.c png.c texel_formats.c tga.c webp.c)
target_link_libraries(dapple_scene PRIVATE PkgConfig::PNG PkgConfig::JPEG PkgConfig::ZSTD)
if(DAPPLE_HAVE_WEBP)
    target_link_libraries(dapple_scene PRIVATE PkgConfig::WEBP)
endif()
