# dapple_embed_shader(TARGET NAME SOURCE [DEFINITION...]): compiles GLSL, whose extension gives its stage,
# into an initializer:
#
#     static const uint32_t code[] = {
#     #include "NAME.spv.inc"
#     };
function(dapple_embed_shader target name source)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_shaders)
    set(output ${folder}/${name}.spv.inc)
    cmake_path(ABSOLUTE_PATH source)
    list(TRANSFORM ARGN PREPEND -D OUTPUT_VARIABLE definitions)
    file(MAKE_DIRECTORY ${folder})
    add_custom_command(OUTPUT ${output}
        COMMAND ${DAPPLE_GLSLANG} --quiet --target-env vulkan1.2 -I${PROJECT_SOURCE_DIR}/shaders
            -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/tools ${definitions}
            -x --depfile ${output}.d -o ${output} ${source}
        DEPENDS ${source} DEPFILE ${output}.d COMMENT "Compiling shader ${name}" VERBATIM)
    target_sources(${target} PRIVATE ${output})
    target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
