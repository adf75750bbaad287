# The commands `new`, `grade` and `autograder`, and what --with needs.
gpuhost_add_part(teach LOADED_AS modules/teach USES destinations gradebook grading rosters)
gpuhost_add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR})
