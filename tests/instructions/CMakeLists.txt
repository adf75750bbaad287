# Holds the simulator's instructions to what a GPU answered; see README.md.
file(GLOB families CONFIGURE_DEPENDS *_forms.cpp)
add_executable(instruction_proof answers.cpp device.cpp form.cpp main.cpp operands.cpp
  pictures.cpp ${families})
target_include_directories(instruction_proof PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(instruction_proof PRIVATE gpuhost_cpu_headers ${CMAKE_DL_LIBS})
# Coordinates are drawn with floats, which must round alike on every processor.
target_compile_options(instruction_proof PRIVATE -ffp-contract=off)
# Only drawing and hashing millions of values takes long enough to repay optimisation.
set_source_files_properties(device.cpp form.cpp main.cpp ${families} PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(instruction_proof PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
add_dependencies(instruction_proof gpuhost_cudart_13)

# Each vector unit has its own machine code for the common instructions.
set(units neon)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(units sse2 avx2 avx512)
endif()
foreach(unit IN LISTS units)
  set(name "instruction_proof: the simulator answers as a GPU did, with ${unit}")
  add_test(NAME ${name} COMMAND instruction_proof check ${CMAKE_CURRENT_SOURCE_DIR}/answers)
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 600
    ENVIRONMENT GPUHOST_SIM_VECTORS=${unit}
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${GPUHOST_LIB_DIR}/sim)
endforeach()
