# What the host and the doctest helper both need. Plugins do not see it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gpuhost_support STATIC ${sources})
target_include_directories(gpuhost_support PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(gpuhost_support
  PUBLIC gpuhost_api
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_target_properties(gpuhost_support PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${GPUHOST_LIB_DIR})
