add_test(NAME "slurm: a sweep runs as a job array and is merged even if a task failed"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-cluster ${CMAKE_CURRENT_SOURCE_DIR}/sweep-test
          $<TARGET_FILE:gpuhost>)
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
