# Gives the build tree what compiling on demand and `gpuhost new` read, where an installation has
# it. These are copies, so that the tree can be moved.
include(${PROJECT_SOURCE_DIR}/plugin_api/cmake/GpuhostFlags.cmake)
get_target_property(fmt_includes fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
list(REMOVE_ITEM fmt_includes ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
# In a sanitized build, the API's library needs the sanitizers' own.
string(REGEX MATCHALL "-fsanitize=[^ ]+" sanitizers "${CMAKE_CXX_FLAGS}")
foreach(flavor CPU CHECK CUDA)
  list(APPEND GPUHOST_${flavor}_LINK_FLAGS ${sanitizers})
endforeach()
configure_file(toolchain.cmake.in ${GPUHOST_LIB_DIR}/toolchain.cmake @ONLY)
configure_file(${GPUHOST_EXPORTS} ${GPUHOST_LIB_DIR}/exports.map COPYONLY)

function(copy_folder from to)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${from} ${from}/*)
  foreach(file IN LISTS files)
    add_custom_command(OUTPUT ${to}/${file}
      COMMAND ${CMAKE_COMMAND} -E copy ${from}/${file} ${to}/${file}
      DEPENDS ${from}/${file} VERBATIM)
    list(APPEND copies ${to}/${file})
  endforeach()
  set(copies ${copies} PARENT_SCOPE)
endfunction()

copy_folder(${PROJECT_SOURCE_DIR}/plugin_api/include ${PROJECT_BINARY_DIR}/include)
copy_folder(${PROJECT_SOURCE_DIR}/plugin_api/cpu/include ${GPUHOST_LIB_DIR}/include)
copy_folder(${PROJECT_SOURCE_DIR}/share/templates ${PROJECT_BINARY_DIR}/share/gpuhost/templates)
add_custom_target(gpuhost_build_files ALL DEPENDS ${copies})
add_dependencies(gpuhost_build_files gpuhost_api gpuhost::cpu gpuhost::cuda2cpp)
add_dependencies(gpuhost_runtime gpuhost_build_files)
