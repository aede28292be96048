find_package(ZLIB REQUIRED)
dapple_test_library(test_images SOURCES containers.c encoders.c
    LIBRARIES test_files PkgConfig::JPEG PkgConfig::PNG PkgConfig::ZSTD)
if(DAPPLE_HAVE_WEBP)
    target_link_libraries(test_images PRIVATE PkgConfig::WEBP)
endif()

dapple_test(image_decode SOURCES decode_test.c LIBRARIES test_images)
dapple_test(image_damage SOURCES damage_test.c LIBRARIES test_images ZLIB::ZLIB)
dapple_test(image_astc SOURCES astc_test.c LIBRARIES test_images)
dapple_test(image_basis SOURCES basis_test.c
    LIBRARIES test_gltf_builder test_images $<TARGET_NAME_IF_EXISTS:KTX::ktx>)
if(TARGET KTX::ktx)
    # libktx's encoder, which only this test uses, allocates with new[] what libktx later gives to free().
    set_tests_properties(image_basis PROPERTIES ENVIRONMENT ASAN_OPTIONS=alloc_dealloc_mismatch=0)
endif()

if(TARGET dapple_vk_device)
    dapple_test(image_device SOURCES device_test.c device_sampler.c
        LIBRARIES test_images dapple_vk_device LABELS vulkan)
    dapple_embed_shader(test_image_device sample sample.comp)
endif()
