gpuhost_add_plugin(pair SEALED SOURCES exercise.cpp reference.cpp LEARNER_SOURCES kernels.cu
  OUTPUT_DIRECTORY ${GPUHOST_TEST_PLUGIN_DIR})
