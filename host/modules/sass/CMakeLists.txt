# The command `sass`, and the loop figures in a run's results.
gpuhost_add_part(sass LOADED_AS modules/sass USES destinations driver sass_analyser
  LINKS Boost::headers)
gpuhost_add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR})
