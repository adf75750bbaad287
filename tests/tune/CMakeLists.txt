add_subdirectory(tiles)
gpuhost_add_test(tune_tests SOURCES define_test.cpp search_test.cpp DEPENDS plugin_tiles)
