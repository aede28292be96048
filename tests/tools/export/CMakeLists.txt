dapple_test(export SOURCES export_test.c LIBRARIES dapple_export test_files PkgConfig::JANSSON)
