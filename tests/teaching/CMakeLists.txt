add_subdirectory(pair)
add_subdirectory(scale)

add_executable(without_landlock without_landlock.cpp)
target_link_libraries(without_landlock PRIVATE ${SECCOMP_LIBRARY})
target_include_directories(without_landlock PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(without_landlock SYSTEM PRIVATE ${SECCOMP_INCLUDE_DIR})
set_target_properties(without_landlock PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)

gpuhost_add_test(teaching_tests
  SOURCES starter_test.cpp grade_test.cpp download_test.cpp marks_test.cpp confinement_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json DEPENDS plugin_pair plugin_scale without_landlock)
target_include_directories(teaching_tests PRIVATE ${PROJECT_SOURCE_DIR})
gpuhost_add_test(marking_tests SOURCES rubric_test.cpp roster_test.cpp
  LIBRARIES gpuhost_marks gpuhost_rosters)

# Every folder under plugins/ gets these tests, with no edit here.
get_property(plugins GLOBAL PROPERTY GPUHOST_PLUGINS)
set(shipped)
set(tests)
foreach(plugin IN LISTS plugins)
  if(EXISTS ${PROJECT_SOURCE_DIR}/plugins/${plugin}/README.md)
    list(APPEND shipped plugin_${plugin})
    string(APPEND tests "WALKTHROUGH_TEST(\"${plugin}\")\n")
    if(TARGET ${plugin}.kit)
      string(APPEND tests "STARTER_TEST(\"${plugin}\")\n")
    endif()
  endif()
endforeach()
file(CONFIGURE OUTPUT shipped_plugins.inc CONTENT "${tests}")
gpuhost_add_test(walkthrough_tests SOURCES walkthrough_test.cpp DEPENDS ${shipped})
target_include_directories(walkthrough_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
