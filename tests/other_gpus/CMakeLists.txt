# GPUs that are not at hand, played by a library that takes the place of the CUDA runtime.
set(CMAKE_CUDA_ARCHITECTURES ${all_architectures})
set(stand_ins)
if(GPUHOST_HAS_CUDA)
  set(soname libcudart.so.${CUDAToolkit_VERSION_MAJOR})
  file(CONFIGURE OUTPUT versions.map CONTENT "${soname} { global: cuda*; __cuda*; local: *; };")
  add_library(stand_in_runtime SHARED stand_in_runtime.cpp)
  target_include_directories(stand_in_runtime PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(stand_in_runtime SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_options(stand_in_runtime PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/versions.map)
  set_target_properties(stand_in_runtime PROPERTIES
    OUTPUT_NAME cudart SOVERSION ${CUDAToolkit_VERSION_MAJOR} CXX_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand-in)
  set(stand_ins stand_in_runtime)
endif()

gpuhost_add_plugin(copies SOURCES copies.cu OUTPUT_DIRECTORY ${GPUHOST_TEST_PLUGIN_DIR})
gpuhost_add_plugin(copies-managed SOURCES copies.cu DEFINITIONS OWN_MANAGED_MEMORY FLAVORS cpu cuda
  OUTPUT_DIRECTORY ${GPUHOST_TEST_PLUGIN_DIR})
gpuhost_add_test(other_gpu_tests SOURCES other_gpus_test.cpp architectures_test.cpp
  DEPENDS plugin_copies plugin_copies-managed)
add_dependencies(other_gpu_tests gpuhost_runtime ${stand_ins})
