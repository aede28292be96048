dapple_test(pack SOURCES pack_test.c)
dapple_test(pack_version SOURCES version_test.c)
target_include_directories(test_pack SYSTEM PRIVATE ${DAPPLE_XXHASH_INCLUDE_DIR})
