gpuhost_add_plugin(memsearch
  SOURCES exercise.cu haystack.cpp row_file.cpp report.cpp
  LEARNER_SOURCES kernels.cu
  TESTS tests/memsearch_test.cpp)
