# Without a GPU only the simulator runs the tests' kernels, and a second architecture would add half
# to the time that they take to compile. other_gpus/ is about architectures, and keeps all.
set(all_architectures ${CMAKE_CUDA_ARCHITECTURES})
if(CMAKE_CUDA_ARCHITECTURES MATCHES "^90;7[05]-virtual$")
  set(CMAKE_CUDA_ARCHITECTURES 90)
endif()

# For sm_90, the assembler of CUDA 12.0 crashes on a loop that only waits, and several test kernels
# have one. They stay PTX there, which the driver compiles.
if(GPUHOST_HAS_CUDA AND CUDAToolkit_VERSION VERSION_LESS 12.1)
  list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^90(-real)?$" 90-virtual)
endif()

# Where there is nvcc, builds NAME.cu as a user's Makefile would, for the suite FOR to run. The
# executable is tests/bin/NAME.
function(gpuhost_add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" FOR "FLAGS;DEPENDS")
  if(NOT GPUHOST_HAS_CUDA)
    return()
  endif()
  cmake_path(GET name FILENAME stem)
  set(program ${CMAKE_BINARY_DIR}/tests/bin/${stem})
  set(host_compiler ${CMAKE_CUDA_HOST_COMPILER})
  list(TRANSFORM host_compiler PREPEND -ccbin=)
  # A simulator with AddressSanitizer can be loaded only into a program that has it too.
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=[^ ]*address")
    list(APPEND arg_FLAGS -Xcompiler=-fsanitize=address)
  endif()
  add_custom_command(OUTPUT ${program}
    COMMAND ${CMAKE_CUDA_COMPILER} ${host_compiler} -std=c++17 -arch=sm_90 -lineinfo -cudart shared
      ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu -o ${program} ${arg_FLAGS}
      -L${CUDAToolkit_LIBRARY_DIR} -Xlinker -rpath=${CUDAToolkit_LIBRARY_DIR}
    DEPENDS ${name}.cu ${arg_DEPENDS} VERBATIM)
  add_custom_target(program_${stem} DEPENDS ${program})
  add_dependencies(${arg_FOR} program_${stem})
endfunction()

gpuhost_add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR})
