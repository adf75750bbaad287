gpuhost_add_test(api_tests SOURCES helpers_test.cpp files_test.cpp)
