gpuhost_add_plugin(transpose SEALED YIELDS_NAME
  SOURCES exercise.cu tuned.cu reference.cpp
  LEARNER_SOURCES kernels.cu
  TESTS tests/transpose_test.cpp)
