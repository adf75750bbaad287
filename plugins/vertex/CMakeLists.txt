set(report_sources knees.cpp report.cpp predictions.cpp)
gpuhost_add_plugin(vertex
  SOURCES exercise.cpp workload.cpp plan.cpp tuned.cu copy.cu peer_cub.cu ${report_sources}
  LEARNER_SOURCES vertex_kernels.cu
  TESTS tests/vertex_test.cpp tests/report_test.cpp workload.cpp ${report_sources})
