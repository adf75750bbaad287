# Source to a plugin's library, through the cache.
gpuhost_add_part(compile LOADED_AS modules/compile USES driver tools LINKS Boost::headers)
gpuhost_add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR})

# The rest gives the build tree what compiling on demand and `gpuhost new` read, where an installation has
# it. These are copies, so that the tree can be moved.
include(${PROJECT_SOURCE_DIR}/plugin_api/cmake/GpuhostFlags.cmake)
get_target_property(fmt_includes fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
list(REMOVE_ITEM fmt_includes ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
# In a sanitized build, the API's library needs the sanitizers' own.
string(REGEX MATCHALL "-fsanitize=[^ ]+" sanitizers "${CMAKE_CXX_FLAGS}")

# Each setting is a list of words. The flags are those of gpuhost_add_plugin().
set(settings "{}")
function(add_setting name)
  list(TRANSFORM ARGN REPLACE "[\\\"]" "\\\\\\0")
  list(TRANSFORM ARGN REPLACE ".+" "\"\\0\"")
  list(JOIN ARGN "," words)
  string(JSON settings SET "${settings}" ${name} "[${words}]")
  set(settings "${settings}" PARENT_SCOPE)
endfunction()
add_setting(cxx ${CMAKE_CXX_COMPILER})
add_setting(cxx_flags ${GPUHOST_CXX_FLAGS})
add_setting(includes ${fmt_includes})
foreach(flavor cpu check cuda)
  string(TOUPPER ${flavor} FLAVOR)
  add_setting(${flavor}_flags ${GPUHOST_${FLAVOR}_FLAGS})
  add_setting(${flavor}_link_flags ${GPUHOST_${FLAVOR}_LINK_FLAGS} ${sanitizers})
endforeach()
# With conda, CUDAToolkit_NVCC_EXECUTABLE is a link, and nvcc finds no headers through that.
if(CUDAToolkit_NVCC_EXECUTABLE)
  add_setting(nvcc ${CMAKE_CUDA_COMPILER})
else()
  add_setting(nvcc)
endif()
add_setting(cuda_host_compiler ${CMAKE_CUDA_HOST_COMPILER})
add_setting(cuda_architectures ${CMAKE_CUDA_ARCHITECTURES})
add_setting(cuda_libraries ${CUDAToolkit_LIBRARY_DIR})
file(WRITE ${GPUHOST_LIB_DIR}/toolchain.json "${settings}\n")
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
copy_folder(${PROJECT_SOURCE_DIR}/share/gpus ${PROJECT_BINARY_DIR}/share/gpuhost/gpus)
configure_file(${PROJECT_SOURCE_DIR}/share/scripts/install-nvcc
  ${PROJECT_BINARY_DIR}/share/gpuhost/install-nvcc COPYONLY)
add_custom_target(gpuhost_build_files ALL DEPENDS ${copies})
add_dependencies(gpuhost_build_files gpuhost_api gpuhost::cpu gpuhost::cuda2cpp)
add_dependencies(gpuhost_runtime gpuhost_build_files)
