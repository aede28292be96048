get_property(targets GLOBAL PROPERTY DAPPLE_TARGETS)
list(FILTER targets INCLUDE REGEX "^dapple")
list(TRANSFORM targets REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)

add_test(NAME layout_includes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-includes ${PROJECT_SOURCE_DIR})
add_test(NAME layout_objects COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-objects ${objects} COMMAND_EXPAND_LISTS)
add_test(NAME layout_checks_fail COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test-checks ${CMAKE_C_COMPILER})
