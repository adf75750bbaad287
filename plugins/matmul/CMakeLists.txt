gpuhost_add_plugin(matmul
  SOURCES exercise.cu matrices.cu float/limit.cu float/schedule.cpp verify/reference.cpp
          verify/exact_product.cpp
  LEARNER_SOURCES kernels.cu
  CUDA_SOURCES float/tuned.cu bf16/tensor_cores.cu bf16/tuned.cu
  TESTS tests/matmul_test.cpp tests/verify_test.cpp verify/reference.cpp verify/exact_product.cpp)
