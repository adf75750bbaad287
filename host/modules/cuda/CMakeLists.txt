# The back end for a real GPU.
add_subdirectory(sanitizer)
if(NOT GPUHOST_HAS_CUDA)
  return()
endif()

find_path(GPUHOST_CUPTI_INCLUDE_DIR cupti.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
add_subdirectory(cupti)
if(GPUHOST_CUPTI_INCLUDE_DIR)
  add_subdirectory(witness)
endif()

gpuhost_add_part(backend_cuda BUSY LOADED_AS backends/cuda USES cupti model LINKS CUDA::cudart ${CMAKE_DL_LIBS})
set_target_properties(gpuhost_backend_cuda PROPERTIES CUDA_STANDARD 17)  # CMake 3.22 lacks 20

# The back end's own kernels also carry PTX for the oldest GPU that nvcc knows. A plugin that is
# compiled on demand can then run on a GPU that gpuhost was not built for.
_gpuhost_known_architectures(known ${CMAKE_CUDA_COMPILER})
list(GET known 0 oldest)
target_compile_definitions(gpuhost_backend_cuda PRIVATE GPUHOST_OLDEST_GPU=${oldest})
if(NOT CMAKE_CUDA_ARCHITECTURES MATCHES "^(all|OFF)")
  set(architectures ${CMAKE_CUDA_ARCHITECTURES} ${oldest}-virtual)
  list(REMOVE_DUPLICATES architectures)
  set_target_properties(gpuhost_backend_cuda PROPERTIES CUDA_ARCHITECTURES "${architectures}")
  target_compile_options(gpuhost_backend_cuda PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>")
endif()

if(GPUHOST_WERROR)
  target_compile_options(gpuhost_backend_cuda PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
