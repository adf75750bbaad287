# The engine that runs kernels which cuda2cpp has rewritten and the host's compiler has compiled.
gpuhost_add_emulator_part(source USES runtime LINKS Boost::context ${CMAKE_DL_LIBS})
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=[^ ]*address")
  # Fibers are dropped without unwinding, so AddressSanitizer's marks on their stacks would stay.
  target_compile_options(emulator_source PRIVATE --param=asan-stack=0)
  # It would also warn each time that the scheduler leaves one for good.
  set_source_files_properties(scheduler.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=address)
endif()

add_subdirectory(rewriter)
