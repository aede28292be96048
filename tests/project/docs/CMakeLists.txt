dapple_test(docs SOURCES docs_test.c LIBRARIES test_command)
target_compile_definitions(test_docs PRIVATE DAPPLE_CHECKOUT="${PROJECT_SOURCE_DIR}")
