gpuhost_add_plugin(dot
  SOURCES exercise.cu tuned.cu serial.cpp rounding.cpp exact_inputs.cpp report.cpp
          input/npy_file.cpp input/numbers.cpp input/table.cpp input/vector_file.cpp
  LEARNER_SOURCES kernels.cu
  CUDA_SOURCES peer_cub.cu peer_cublas.cu
  CUDA_LIBRARIES ${CMAKE_DL_LIBS}
  TESTS tests/dot_test.cpp tests/input_test.cpp)
