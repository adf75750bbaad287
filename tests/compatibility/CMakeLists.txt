# What users wrote against a release. These files are never edited to follow a change; a release that
# adds to the interface adds files.
gpuhost_add_plugin(release_0_1 SOURCES release_0_1.cu DEFINITIONS FACTOR=3
  OUTPUT_DIRECTORY ${GPUHOST_TEST_PLUGIN_DIR} FLAVORS cpu cuda)
add_subdirectory(release_0_2)
gpuhost_add_test(compatibility_tests SOURCES release_0_1_test.cpp release_0_2_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json DEPENDS plugin_release_0_1 plugin_release_0_2)
