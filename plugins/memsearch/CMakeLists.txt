gpuhost_add_plugin(memsearch SEALED
  SOURCES exercise.cu input/haystack.cpp report/report.cpp report/row_file.cpp
  LEARNER_SOURCES kernels.cu
  TESTS tests/memsearch_test.cpp)
