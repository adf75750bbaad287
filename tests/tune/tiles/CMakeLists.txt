gpuhost_add_plugin(tiles SOURCES exercise.cpp LEARNER_SOURCES kernel.cu FLAVORS cpu cuda
  OUTPUT_DIRECTORY ${GPUHOST_TEST_PLUGIN_DIR})
