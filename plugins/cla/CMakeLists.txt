# GMP is an optional peer. Its static library comes first, because GPU nodes often lack the other.
find_path(GMP_INCLUDE_DIR gmp.h)
find_library(GMP_LIBRARY NAMES libgmp.a gmp)
if(GMP_INCLUDE_DIR AND GMP_LIBRARY)
  add_library(cla_gmp INTERFACE)
  target_include_directories(cla_gmp SYSTEM INTERFACE ${GMP_INCLUDE_DIR})
  target_link_libraries(cla_gmp INTERFACE ${GMP_LIBRARY})
  target_compile_definitions(cla_gmp INTERFACE CLA_HAS_GMP)
  set(gmp cla_gmp)
endif()

gpuhost_add_plugin(cla SEALED
  SOURCES exercise.cpp serial.cpp packed.cu peers/gmp.cpp
          input/hex.cpp input/operands.cpp verify/steps.cpp report/report.cpp
  LEARNER_SOURCES stepwise.cu
  CUDA_SOURCES peers/cub.cu
  LIBRARIES ${gmp}
  TESTS tests/adders_test.cpp tests/files_test.cpp tests/report_test.cpp tests/teaching_test.cpp)
