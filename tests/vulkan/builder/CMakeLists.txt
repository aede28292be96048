dapple_test_library(test_rig SOURCES blas.c rig.c sets.c LIBRARIES dapple_vk_device test_meshes ${CMAKE_DL_LIBS})
target_compile_definitions(test_rig PRIVATE
    LAYER_FILE="$<TARGET_FILE:test_layer>" LAYER_FOLDER="$<TARGET_FILE_DIR:test_layer>")
add_dependencies(test_rig test_layer)

foreach(name build failure layer lifetime memory streaming support)
    dapple_test(vulkan_${name} SOURCES ${name}_test.c LIBRARIES test_rig LABELS vulkan)
    # These keep the driver loaded, so its leaks can be told from ours.
    set_tests_properties(vulkan_${name} PROPERTIES
        ENVIRONMENT "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/driver_leaks.txt'")
endforeach()
target_sources(test_vulkan_support PRIVATE declarations.c)
dapple_embed_shader(test_vulkan_layer with_mode ${PROJECT_SOURCE_DIR}/examples/shadow/shadow.comp RAY_QUERY_MODE)
dapple_embed_shader(test_vulkan_layer without_mode ${PROJECT_SOURCE_DIR}/examples/shadow/shadow.comp)

dapple_test(vulkan_programs SOURCES programs_test.c LIBRARIES test_rig test_command LABELS vulkan)
target_compile_definitions(test_vulkan_programs PRIVATE SHADOW_PROGRAM="$<TARGET_FILE:example-shadow>")
add_dependencies(test_vulkan_programs example-shadow)
