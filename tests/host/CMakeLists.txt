gpuhost_add_plugin(probe SOURCES plugins/probe.cu
  OUTPUT_DIRECTORY ${GPUHOST_TEST_PLUGIN_DIR} FLAVORS cpu cuda)
gpuhost_add_plugin(guards SOURCES plugins/guards.cu YIELDS_NAME
  OUTPUT_DIRECTORY ${GPUHOST_TEST_PLUGIN_DIR} FLAVORS cpu cuda)

# Libraries that are no plugins of this gpuhost. The tests copy them into plugin folders.
foreach(name foreign future)
  add_library(test_${name} MODULE plugins/${name}.cpp)
  set_target_properties(test_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${GPUHOST_TEST_PLUGIN_DIR}/strangers)
endforeach()

# A module that the host has never heard of.
add_library(test_greeter MODULE plugins/greeter.cpp)
target_include_directories(test_greeter PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(test_greeter PROPERTIES
  PREFIX "" OUTPUT_NAME greeter LIBRARY_OUTPUT_DIRECTORY ${GPUHOST_TEST_PLUGIN_DIR}/strangers)
target_link_libraries(test_greeter PRIVATE gpuhost::api)

gpuhost_add_test(host_tests
  SOURCES numbers_test.cpp usage_test.cpp discovery_test.cpp sweep_test.cpp timing_test.cpp
          modules_test.cpp control_groups_test.cpp
  LIBRARIES gpuhost_cli
  DEPENDS plugin_probe plugin_guards test_foreign test_future test_greeter)
target_compile_definitions(host_tests PRIVATE
  GPUHOST_HAS_STATIC_BOOST=$<BOOL:${Boost_USE_STATIC_LIBS}>)
