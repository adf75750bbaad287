# Shuts in the compiler and the workers of a submission that is being graded.
# libseccomp's static library comes first, because GPU nodes may lack the other.
find_path(SECCOMP_INCLUDE_DIR seccomp.h REQUIRED)
find_library(SECCOMP_LIBRARY NAMES libseccomp.a seccomp REQUIRED)
gpuhost_add_part(confine LOADED_AS modules/confine USES confine_rules LINKS ${SECCOMP_LIBRARY})
target_include_directories(gpuhost_confine SYSTEM PRIVATE ${SECCOMP_INCLUDE_DIR})
gpuhost_add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR})
