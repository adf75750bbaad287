gpuhost_add_plugin(scan SEALED YIELDS_NAME
  SOURCES exercise.cu launches.cu tuned.cu
  LEARNER_SOURCES kernels.cu
  CUDA_SOURCES peers/cub.cu
  TESTS tests/scan_test.cpp)
