dapple_test(bench SOURCES bench_test.c LIBRARIES test_command LABELS slow)
target_compile_definitions(test_bench PRIVATE BENCH_PROGRAM="$<TARGET_FILE:dapple-bench>")
add_dependencies(test_bench dapple-bench)

add_test(NAME migrate_example COMMAND migrate-example)
dapple_label_test(migrate_example)

add_test(NAME library_example COMMAND library-example)
dapple_label_test(library_example)
set_tests_properties(library_example PROPERTIES PASS_REGULAR_EXPRESSION " 0 wrong triangles, the middle is opaque")
