set(report_sources report/knees.cpp report/predictions.cpp report/report.cpp)
gpuhost_add_plugin(vertex SEALED
  SOURCES exercise.cpp tuned.cu ${report_sources}
  LEARNER_SOURCES vertex_kernels.cu
  CUDA_SOURCES peers/cub.cu
  TESTS tests/vertex_test.cpp tests/report_test.cpp ${report_sources})
