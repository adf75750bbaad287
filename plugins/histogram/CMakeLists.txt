gpuhost_add_plugin(histogram SEALED YIELDS_NAME
  SOURCES exercise.cu inputs.cpp
  LEARNER_SOURCES kernels.cu
  CUDA_SOURCES tuned.cu peers/cub.cu
  TESTS tests/histogram_test.cpp)
