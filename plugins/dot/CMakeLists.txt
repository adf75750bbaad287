gpuhost_add_plugin(dot SEALED
  SOURCES exercise.cu tuned.cu serial.cpp verify/rounding.cpp verify/exact_inputs.cpp
          report/report.cpp
  LEARNER_SOURCES kernels.cu
  CUDA_SOURCES peers/cub.cu peers/cublas.cu
  TESTS tests/dot_test.cpp tests/input_test.cpp)
