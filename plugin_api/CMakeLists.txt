file(GLOB api_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(gpuhost_api STATIC ${api_sources})
add_library(gpuhost::api ALIAS gpuhost_api)
target_include_directories(gpuhost_api PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(gpuhost_api SYSTEM PUBLIC
  $<BUILD_INTERFACE:$<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>>)
set_target_properties(gpuhost_api PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${GPUHOST_LIB_DIR})

gpuhost_add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR})
include(cmake/GpuhostTest.cmake)
include(cmake/GpuhostPlugin.cmake)
