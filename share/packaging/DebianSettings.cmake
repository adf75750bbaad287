# CPack reads this once for each kind of package, when the binaries exist.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY OFF)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
Runs a CUDA kernel on a GPU or emulated on the CPU, verifies its results, hunts
races, times it and writes reports. It comes with exercises for courses.")

# The packages that hold the libraries which these files need. CPack's own scan cannot leave a file
# out, and would make CUDA, Cairo and libarchive hard dependencies.
function(gpuhost_packages_for result)
  set(scratch ${CPACK_PACKAGE_DIRECTORY}/_CPack_Packages/shlibdeps)
  file(WRITE ${scratch}/debian/control "")
  execute_process(
    COMMAND dpkg-shlibdeps -O --ignore-missing-info --warnings=0
            -l${CPACK_GPUHOST_BUILD_DIR}/lib/gpuhost ${ARGN}
    WORKING_DIRECTORY ${scratch} OUTPUT_VARIABLE line OUTPUT_STRIP_TRAILING_WHITESPACE
    ERROR_VARIABLE complaints RESULT_VARIABLE status)
  if(NOT status EQUAL 0 OR NOT line MATCHES "shlibs:Depends=(.*)")
    message(FATAL_ERROR "dpkg-shlibdeps failed (${status}): ${complaints}")
  endif()
  string(REPLACE ", " ";" packages "${CMAKE_MATCH_1}")
  set(${result} ${packages} PARENT_SCOPE)
endfunction()

set(lib ${CPACK_GPUHOST_BUILD_DIR}/lib/gpuhost)
file(GLOB_RECURSE needed ${lib}/*.so)
list(FILTER needed EXCLUDE REGEX "([./]cuda|/pdf|/archives)\\.so$")
gpuhost_packages_for(depends ${CPACK_GPUHOST_BUILD_DIR}/bin/gpuhost ${lib}/cuda2cpp ${needed})

# A plugin's use of fmt is linked with the fmt in libgpuhost_api.a, so its headers must match.
math(EXPR next_fmt "${CPACK_GPUHOST_FMT_VERSION} + 1")
set(recommends cmake doctest-dev
  "libfmt-dev (>= ${CPACK_GPUHOST_FMT_VERSION})" "libfmt-dev (<< ${next_fmt})")
foreach(module pdf archives)
  if(EXISTS ${lib}/${module}.so)
    gpuhost_packages_for(optional ${lib}/${module}.so)
    list(FILTER optional EXCLUDE REGEX "^lib(c6|gcc|stdc)")
    list(APPEND recommends ${optional})
  endif()
endforeach()
if(EXISTS ${lib}/pdf.so)
  list(APPEND recommends fonts-dejavu-core)
endif()

list(APPEND depends "g++ (>= 4:11)" make)
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
list(JOIN recommends ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, gdb")
# NVIDIA's toolkit or the distribution's runtime, of the major version that was linked. The
# distribution's nvidia-cuda-toolkit may be of any other: Debian 12 has 11.8.
if(CPACK_GPUHOST_CUDA_VERSION MATCHES "^([0-9]+)\\.[0-9]+")
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS
    ", cuda-toolkit-${CMAKE_MATCH_1} | libcudart${CMAKE_MATCH_1} (>= ${CMAKE_MATCH_0})")
endif()
