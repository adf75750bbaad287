# --define and --search.
gpuhost_add_part(tune LOADED_AS modules/tune USES driver jobs recipes tune_search)
gpuhost_add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR})
