gpuhost_add_plugin(softmax SEALED YIELDS_NAME
  SOURCES exercise.cu tuned/tuned.cu reference.cpp
  LEARNER_SOURCES kernels.cu
  TESTS tests/softmax_test.cpp)
