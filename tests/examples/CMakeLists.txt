# The prefix keeps them apart from the shipped plugins of the same names.
set(plugins)
foreach(example histogram matmul reduction scan stencil)
  gpuhost_add_plugin(example-${example} SOURCES ${PROJECT_SOURCE_DIR}/share/examples/${example}.cu
    OUTPUT_DIRECTORY ${GPUHOST_TEST_PLUGIN_DIR})
  list(APPEND plugins plugin_example-${example})
endforeach()

gpuhost_add_test(examples_tests SOURCES examples_test.cpp DEPENDS ${plugins})
