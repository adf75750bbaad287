gpuhost_add_plugin(convolution SEALED YIELDS_NAME
  SOURCES exercise.cu tuned.cu reference.cpp
  LEARNER_SOURCES kernels.cu
  TESTS tests/convolution_test.cpp)
