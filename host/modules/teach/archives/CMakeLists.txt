find_package(LibArchive 3.4 QUIET)
if(NOT LibArchive_FOUND)
  message(STATUS "Building without libarchive: `grade` takes only what is unpacked")
  return()
endif()

# A library of its own, so that starters and grading work where libarchive is not installed.
gpuhost_add_part(archives LOADED_AS archives USES downloads LINKS LibArchive::LibArchive)
