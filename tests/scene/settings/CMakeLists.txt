foreach(name config profile)
    dapple_test(${name} SOURCES ${name}_test.c LIBRARIES test_files)
    target_compile_definitions(test_${name} PRIVATE DAPPLE_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
endforeach()
