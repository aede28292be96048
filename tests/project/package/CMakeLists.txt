# `check` needs a finished build of everything, so scripts/test runs it.
add_test(NAME unique_names COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-names ${PROJECT_BINARY_DIR}
    $<TARGET_OBJECTS:dapple_command> COMMAND_EXPAND_LISTS)
