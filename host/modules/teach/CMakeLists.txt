# The commands `new` and `grade`, and what --with needs.
gpuhost_add_part(teach LOADED_AS modules/teach USES destinations driver grading starters)
gpuhost_add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR})
