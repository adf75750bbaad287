gpuhost_add_plugin(convolution YIELDS_NAME
  SOURCES exercise.cu tuned.cu reference.cpp
  LEARNER_SOURCES kernels.cu
  TESTS tests/convolution_test.cpp)
