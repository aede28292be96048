dapple_test(report SOURCES report_test.c LIBRARIES test_card)
dapple_test(advice SOURCES advice_test.c LIBRARIES test_card LABELS slow)

add_test(NAME report_page COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_page_test
    $<TARGET_FILE:dapple_command> ${DAPPLE_EXAMPLE_TREE})
dapple_label_test(report_page browser slow)
