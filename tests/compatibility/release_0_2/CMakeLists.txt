gpuhost_add_plugin(release_0_2 SEALED YIELDS_NAME FLAVORS cpu cuda
  SOURCES exercise.cu LEARNER_SOURCES kernels.cu HOPPER_SOURCES hopper.cu
  OUTPUT_DIRECTORY ${GPUHOST_TEST_PLUGIN_DIR})
