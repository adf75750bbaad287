gpuhost_add_plugin(convolution
  SOURCES exercise.cu tuned.cu reference.cpp
  LEARNER_SOURCES kernels.cu
  TESTS tests/convolution_test.cpp)
