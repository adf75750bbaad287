gpuhost_add_plugin(vertex
  SOURCES exercise.cpp workload.cpp sweep.cpp tuned.cu peers.cu knees.cpp report.cpp predictions.cpp
  LEARNER_SOURCES vertex_kernels.cu
  CUDA_SOURCES cub_transform.cu
  TESTS tests/vertex_test.cpp tests/report_test.cpp workload.cpp knees.cpp report.cpp predictions.cpp)
