function(add_install_test name script)
  add_test(NAME "install: ${name}" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR})
  set_tests_properties("install: ${name}" PROPERTIES
    SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 900 ${ARGN})
endfunction()

# Installing writes a manifest into the build folder, and packing may run make there.
add_install_test("a moved installation works and a new folder builds against it" moved-test
                 RESOURCE_LOCK install)
add_install_test("the packages work when unpacked and need no CUDA" packages-test
                 RESOURCE_LOCK install)
add_install_test("a clone builds without CUDA and takes up a new folder under plugins" clone-test
                 LABELS slow PROCESSORS 2)
add_install_test("bash completes commands plugins options and values" completion-test)
add_install_test("the reference and the man page are in step with --help" manual-test)

# gpuhost caches a build under its source's path. So these two take turns in one folder, and the
# notebook finds the page's builds there.
set(lesson GPUHOST_TEST_LESSON_DIR=${CMAKE_CURRENT_BINARY_DIR}/lesson)
set(page "the commands of the tutorial and the README do what the pages show")
add_install_test("${page}" tutorial-test ENVIRONMENT ${lesson})
add_install_test("the notebook installs gpuhost follows the tutorial and shows the report" notebook-test
                 ENVIRONMENT ${lesson} DEPENDS "install: ${page}" RESOURCE_LOCK install)
