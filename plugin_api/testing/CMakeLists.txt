if(NOT BUILD_TESTING)
  return()
endif()

add_library(gpuhost_testing STATIC doctest_main.cpp testing.cpp)
add_library(gpuhost::testing ALIAS gpuhost_testing)
target_include_directories(gpuhost_testing PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(gpuhost_testing PUBLIC gpuhost_support doctest::doctest)
target_compile_options(gpuhost_testing PRIVATE -O0)
set_target_properties(gpuhost_testing PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${GPUHOST_LIB_DIR})
