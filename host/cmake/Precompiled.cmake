# Nearly every file spends its first second on the same standard headers, so they are compiled once.
#
# gpuhost_precompile(TARGET KIND) gives a target those of a kind. g++ takes precompiled headers only
# from a build with the same sort of optimisation, so there are two kinds: `small` and `tests`. Code
# that is optimised for speed goes without, since g++ 12 then warns falsely about <string>.
function(gpuhost_precompile target kind)
  if(NOT GPUHOST_UNITY OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    return()
  endif()
  target_precompile_headers(${target} REUSE_FROM gpuhost_headers_${kind})
  # A library may bring a flag that they do not fit, such as -pthread. They are then read as usual.
  set_target_properties(${target} PROPERTIES PCH_WARN_INVALID OFF)
endfunction()

function(_gpuhost_add_headers kind flags)
  set(target gpuhost_headers_${kind})
  set(empty ${CMAKE_BINARY_DIR}/empty.cpp)
  file(CONFIGURE OUTPUT ${empty} CONTENT "")
  add_library(${target} STATIC EXCLUDE_FROM_ALL ${empty})
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(${target} PRIVATE ${flags})
  target_compile_definitions(${target} PRIVATE FMT_DEPRECATED_HEAVY_CORE)
  target_include_directories(${target} SYSTEM PRIVATE
    $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
  set(headers algorithm cmath filesystem functional map memory optional set string vector fmt/core.h)
  list(TRANSFORM headers REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${headers} ${ARGN})
endfunction()

_gpuhost_add_headers(small $<$<CONFIG:Release>:-Os>)
if(BUILD_TESTING)
  _gpuhost_add_headers(tests "-O0;-fPIE" <gpuhost/testing.hpp>)
  target_link_libraries(gpuhost_headers_tests PRIVATE gpuhost::testing)
endif()
