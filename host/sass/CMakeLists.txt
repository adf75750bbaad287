# The analyser is a library of its own so that tests can call it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/module\\.cpp$")
add_library(gpuhost_sass_analyser STATIC ${sources})
target_link_libraries(gpuhost_sass_analyser
  PUBLIC gpuhost_common Boost::headers
  PRIVATE nlohmann_json::nlohmann_json)

gpuhost_add_module(sass module.cpp)
target_link_libraries(gpuhost_sass PRIVATE gpuhost_sass_analyser)
