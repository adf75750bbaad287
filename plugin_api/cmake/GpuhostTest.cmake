# gpuhost_add_test(NAME SOURCES test.cpp... [LIBRARIES lib...] [DEPENDS target...])
#
# Builds a doctest suite with <gpuhost/testing.hpp>, and gives CTest each of its test cases. The
# suite finds by name the plugins in GPUHOST_PLUGIN_OUTPUT_DIR, and those among DEPENDS.
function(gpuhost_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DEPENDS")
  add_executable(${name} ${arg_SOURCES})
  target_link_options(${name} PRIVATE -pthread)  # for std::thread, before glibc 2.34
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} gpuhost::testing)
  # A suite mostly waits for gpuhost, so optimising it would only lengthen the build.
  target_compile_options(${name} PRIVATE -O0)
  if(COMMAND gpuhost_precompile)  # only in gpuhost's own build
    gpuhost_precompile(${name} tests)
  endif()
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
  add_dependencies(${name} gpuhost_runtime ${arg_DEPENDS})

  set(folders ${GPUHOST_PLUGIN_OUTPUT_DIR})
  foreach(target IN LISTS arg_DEPENDS)
    string(APPEND folders ":$<TARGET_PROPERTY:${target},GPUHOST_OUTPUT_DIRECTORY>")
  endforeach()
  file(GENERATE OUTPUT $<TARGET_FILE:${name}>.plugin-path CONTENT "${folders}")

  include(${doctest_DIR}/doctest.cmake)
  # doctest 2.4.8 writes LABELS with no value, which would then swallow the first property.
  set(label)
  if(doctest_VERSION VERSION_EQUAL 2.4.8)
    set(label ${name})
  endif()
  doctest_discover_tests(${name} TEST_PREFIX "${name}: " PROPERTIES ${label}
    SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 600
    ENVIRONMENT "GPUHOST_SOURCE_DIR=${CMAKE_SOURCE_DIR}")
endfunction()
