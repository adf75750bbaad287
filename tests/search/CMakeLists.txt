gpuhost_add_test(search_tests SOURCES importance_test.cpp search_test.cpp
                 LIBRARIES gpuhost_tune_search)
