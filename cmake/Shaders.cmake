# This file is also part of the installed package.
find_program(DAPPLE_GLSLANG NAMES glslang glslangValidator HINTS ENV VULKAN_SDK PATH_SUFFIXES bin)

# dapple_embed_shader(TARGET NAME SOURCE [DEFINITION...]): compiles a shader, such as a.comp or a.comp.hlsl,
# into an initializer:
#
#     static const uint32_t code[] = {
#     #include "NAME.spv.inc"
#     };
#
# The shader can include Dapple's own files, and those in the folders of DAPPLE_SHADER_INCLUDE_DIRS.
function(dapple_embed_shader target name source)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_shaders)
    set(output ${folder}/${name}.spv.inc)
    cmake_path(ABSOLUTE_PATH source)
    set(includes ${dapple_SHADER_DIR} ${DAPPLE_SHADER_INCLUDE_DIRS})
    list(TRANSFORM includes PREPEND -I)
    list(TRANSFORM ARGN PREPEND -D OUTPUT_VARIABLE definitions)
    set(language --target-env vulkan1.2)
    if(source MATCHES "\\.hlsl$")
        set(language --target-env vulkan1.0 -e main) # glslang 12 crashes on HLSL for Vulkan 1.2
    endif()
    file(MAKE_DIRECTORY ${folder})
    add_custom_command(OUTPUT ${output}
        COMMAND ${DAPPLE_GLSLANG} --quiet ${language} ${includes} ${definitions}
            -x --depfile ${output}.d -o ${output} ${source}
        DEPENDS ${source} DEPFILE ${output}.d COMMENT "Compiling shader ${name}" VERBATIM)
    # Only a target of this folder can run the command, and TARGET may belong to another.
    add_custom_target(${target}_shader_${name} DEPENDS ${output})
    add_dependencies(${target} ${target}_shader_${name})
    target_sources(${target} PRIVATE ${output})
    target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
