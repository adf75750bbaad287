# Processes, files, the console and the machine. It knows nothing of exercises.
gpuhost_add_part(system BUSY LINKS Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(gpuhost_system PRIVATE
  BOOST_DLL_USE_STD_FS GPUHOST_VERSION="${PROJECT_VERSION}")

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(gpuhost_system SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
