# Enables CUDA where nvcc is at hand, and sets GPUHOST_HAS_CUDA.

option(GPUHOST_CUDA "Build for the GPU where nvcc is found" ON)

set(GPUHOST_HAS_CUDA OFF)
if(GPUHOST_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()

if(GPUHOST_CUDA AND CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # `native` fails without a GPU. PTX for compute_75 runs on every GPU that CUDA 13 supports.
    execute_process(COMMAND nvidia-smi --list-gpus RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
    set(architectures 90-real 75-virtual)
    if(no_gpu EQUAL 0)
      set(architectures native)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "GPU architectures to build for")
  endif()
  # With a static runtime, a plugin's launch errors would not reach the back end.
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  set(GPUHOST_HAS_CUDA ON)
endif()
