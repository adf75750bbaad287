gpuhost_add_plugin(matmul SEALED YIELDS_NAME
  SOURCES exercise.cu reference.cpp float/schedule.cpp
  LEARNER_SOURCES kernels.cu bf16/tensor_cores.cu
  CUDA_SOURCES float/tuned.cu
  HOPPER_SOURCES bf16/tuned.cu
  TESTS tests/matmul_test.cpp reference.cpp)
