# Has the clone compile the C++ files of each folder as one, which takes half the time.
# The folders named in APART are left alone.
function(unite_sources directory)
  get_property(targets DIRECTORY ${directory} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    list(FILTER sources EXCLUDE REGEX "\\.cu\\.cpp$|doctest_main")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory})
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      if(group IN_LIST APART)
        set(group)
      endif()
      set_property(SOURCE ${source} DIRECTORY ${directory} PROPERTY UNITY_GROUP ${group})
      set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    endforeach()
  endforeach()
  get_property(children DIRECTORY ${directory} PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    unite_sources(${child})
  endforeach()
endfunction()

cmake_language(DEFER CALL unite_sources ${CMAKE_SOURCE_DIR})

# What clone-test goes on to load, as one target, since make builds several in turn. The rest is
# compiled without CUDA by .ci/newest-compiler.
add_custom_target(tried_parts)
add_dependencies(tried_parts gpuhost gpuhost_backend_cpu gpuhost_build_files gpuhost_compile
  gpuhost_devices gpuhost_report gpuhost_teach gpuhost_testing gpuhost_headers_tests cla.cpu plugin_dropped)
