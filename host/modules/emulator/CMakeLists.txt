# CUDA without a GPU. runtime/ is the CUDA runtime and api/ its C functions; an engine runs kernels,
# and analyses/ listens to both. With source/, whose kernels g++ compiled, they are libgpuhost_cpu.so.
# With ptx/, whose kernels nvcc compiled, they are libgpuhost_sim.so.

# Like gpuhost_add_part, for the objects of those libraries: the target is emulator_NAME, and USES names
# other such parts.
function(gpuhost_add_emulator_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS")
  list(TRANSFORM arg_USES PREPEND emulator_)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(emulator_${name} OBJECT ${sources})
  target_include_directories(emulator_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(emulator_${name} PUBLIC ${arg_USES} ${arg_LINKS})
  gpuhost_limit_includes(emulator_${name} ${arg_USES})
  # Kernels spend their time here.
  target_compile_options(emulator_${name} PRIVATE $<$<CONFIG:Release>:-O3>)
  # As one unit a part compiles faster, and its work for each access is inlined.
  set_target_properties(emulator_${name} PROPERTIES
    UNITY_BUILD "${GPUHOST_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Makes lib/gpuhost/libgpuhost_NAME.so of one file and the parts that follow it.
function(gpuhost_add_emulator_library name source)
  set(target gpuhost_${name})
  set(parts runtime api analyses races host counts ${ARGN})
  list(TRANSFORM parts PREPEND emulator_)
  add_library(${target} SHARED library.cpp ${source})
  add_library(gpuhost::${name} ALIAS ${target})
  target_link_libraries(${target} PUBLIC gpuhost_cpu_headers PRIVATE ${parts})
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPUHOST_LIB_DIR})
  add_dependencies(gpuhost_runtime ${target})
endfunction()

add_subdirectory(runtime)
add_subdirectory(api)
add_subdirectory(source)
add_subdirectory(analyses)
add_subdirectory(gpus)
add_subdirectory(counts)
add_subdirectory(textures)

gpuhost_add_emulator_library(cpu cpu.cpp source)
gpuhost_add_emulator_library(sim sim.cpp textures)
add_subdirectory(ptx)
target_link_libraries(gpuhost_sim PRIVATE emulator_ptx)

# The files of both libraries lie in this folder, so one rule covers them.
gpuhost_limit_includes(gpuhost_cpu emulator_source emulator_ptx emulator_analyses emulator_races
  emulator_host emulator_api emulator_counts)
set_target_properties(gpuhost_sim PROPERTIES
  GPUHOST_FOLDER host/modules/emulator GPUHOST_USES gpuhost_cpu)

add_subdirectory(program)  # after all other parts
target_link_libraries(gpuhost_cpu PRIVATE emulator_program)
target_link_libraries(gpuhost_sim PRIVATE emulator_program)

add_subdirectory(cudart)
add_subdirectory(libraries)
add_subdirectory(backend)
