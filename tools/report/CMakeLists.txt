# The adoption report, for the command. It is not installed.
add_library(dapple_report STATIC
    batches.c config.c devices.c json.c levels.c materials.c page.c renders.c report.c state_files.c states.c
    suggestion.c uvs.c)
dapple_compile_options(dapple_report)
target_include_directories(dapple_report SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${DAPPLE_XXHASH_INCLUDE_DIR})
target_link_libraries(dapple_report PUBLIC dapple_advice dapple_export dapple_render dapple_textures PkgConfig::JANSSON)

# embed(NAME FILE...): joins files of page/ into NAME.inc, for page.c.
function(embed name)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.inc)
    list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/ OUTPUT_VARIABLE inputs)
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} "-DINPUTS=${inputs}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
        DEPENDS ${inputs} embed.cmake COMMENT "Embedding the report's ${name}" VERBATIM)
    target_sources(dapple_report PRIVATE ${output})
endfunction()

embed(markup report.html)
embed(style report.css)
embed(script parts.js config.js chart.js viewer.js materials.js browser.js evidence.js main.js)
