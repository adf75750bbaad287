# The readers of fat binaries and PTX under damaged input. README.md says how to fuzz them.
get_property(parts GLOBAL PROPERTY GPUHOST_PARTS)
list(FILTER parts INCLUDE REGEX "^emulator_(runtime|api|counts|textures|ptx.*)$")

gpuhost_add_test(fuzz_tests SOURCES mutations_test.cpp targets.cpp LIBRARIES ${parts})

if(GPUHOST_HAS_CUDA)
  add_library(fuzz_seeds OBJECT seeds.cu)
  set_target_properties(fuzz_seeds PROPERTIES
    CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 90-virtual CUDA_STANDARD 17)
  target_compile_options(fuzz_seeds PRIVATE -lineinfo -UNDEBUG)
  add_dependencies(fuzz_tests fuzz_seeds)
  target_compile_definitions(fuzz_tests PRIVATE GPUHOST_SEED_PTX="$<TARGET_OBJECTS:fuzz_seeds>")
endif()

option(GPUHOST_FUZZ "Build ptx_fuzzer, with clang; nothing else in such a build will link" OFF)
if(GPUHOST_FUZZ)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_executable(ptx_fuzzer fuzzer.cpp targets.cpp)
  target_link_libraries(ptx_fuzzer PRIVATE ${parts} ${sanitizers} -fsanitize=fuzzer)
  foreach(part IN LISTS parts ITEMS ptx_fuzzer)
    target_compile_options(${part} PRIVATE ${sanitizers} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS
      -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
    # Most of the code in the others runs kernels, and would take long to optimise.
    if(NOT part MATCHES "binary|syntax|translation|decoder|fuzzer")
      target_compile_options(${part} PRIVATE -O0)
    endif()
  endforeach()
endif()
