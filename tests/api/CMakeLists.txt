gpuhost_add_test(api_tests SOURCES helpers_test.cpp files_test.cpp report_test.cpp)
target_include_directories(api_tests PRIVATE ${PROJECT_SOURCE_DIR})
