gpuhost_add_plugin(conformance SOURCES conformance.cu OUTPUT_DIRECTORY ${GPUHOST_TEST_PLUGIN_DIR}
  TESTS conformance_test.cpp)
