target_sources(dapple_vulkan PRIVATE arrays.c backend.c bake.c baker.c download.c input.c mips.c passes.c pipelines.c
    result.c steps.c submit.c)

set(DAPPLE_SHADER_INCLUDE_DIRS ${PROJECT_SOURCE_DIR}/src)
foreach(name allot classify copy measure number pack prepare share_content share_uvs)
    dapple_embed_shader(dapple_vulkan ${name} shaders/${name}.comp)
endforeach()
dapple_embed_shader(dapple_vulkan prepare_image shaders/prepare.comp FROM_IMAGE)
foreach(name classify measure share_uvs)
    dapple_embed_shader(dapple_vulkan ${name}_plain shaders/${name}.comp PLAIN)
endforeach()
