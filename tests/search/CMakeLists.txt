gpuhost_add_test(search_tests SOURCES importance_test.cpp search_test.cpp
                 LIBRARIES gpuhost_tune_search)

# What share/scripts/bench-search runs.
add_executable(search_replay replay.cpp)
target_link_libraries(search_replay PRIVATE gpuhost_tune_search)
set_target_properties(search_replay PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
