cmake_minimum_required(VERSION 3.22)
project(gpuhost VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Checks, times and explains CUDA kernels, with or without a GPU")

option(GPUHOST_WERROR "Treat compiler warnings as errors" OFF)
option(GPUHOST_UNITY "Build faster: each folder of the host as one unit, with precompiled headers" ON)
option(BUILD_TESTING "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

set(gpuhost_warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND gpuhost_warnings -Wno-restrict)  # GCC bug 105651 flags "text" + std::string
elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  list(APPEND gpuhost_warnings -Wno-dangling-reference)  # flags every look-up by a temporary key
endif()
if(GPUHOST_WERROR)
  list(APPEND gpuhost_warnings -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${gpuhost_warnings}>")

# The build tree has the shape of an installation, so the executable finds its parts in one way.
set(GPUHOST_LIB_DIR ${PROJECT_BINARY_DIR}/lib/gpuhost)
set(GPUHOST_PLUGIN_OUTPUT_DIR ${GPUHOST_LIB_DIR}/plugins)
set(GPUHOST_TEST_PLUGIN_DIR ${PROJECT_BINARY_DIR}/tests/plugins)

# Static libraries come first, because GPU nodes often lack Boost. conda-forge has only shared ones.
set(boost Boost 1.74 CONFIG COMPONENTS program_options context)
if(NOT DEFINED Boost_USE_STATIC_LIBS)
  set(Boost_USE_STATIC_LIBS ON)
  find_package(${boost} QUIET)
  if(NOT Boost_program_options_FOUND OR NOT Boost_context_FOUND)
    set(Boost_USE_STATIC_LIBS OFF)
  endif()
endif()
find_package(${boost} REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(Threads REQUIRED)
include(plugin_api/cmake/GpuhostCuda.cmake)

set(toolchain "${CMAKE_SYSTEM_PROCESSOR}" "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  "CMake ${CMAKE_VERSION}" "Boost ${Boost_VERSION}" "fmt ${fmt_VERSION}"
  "json ${nlohmann_json_VERSION}")
if(GPUHOST_HAS_CUDA)
  list(APPEND toolchain "CUDA ${CUDAToolkit_VERSION}")
endif()
list(JOIN toolchain ", " toolchain)
message(STATUS "Toolchain: ${toolchain}")

if(BUILD_TESTING)
  enable_testing()
  find_package(doctest REQUIRED)
endif()

# Adds every folder under `parent` that has a CMakeLists.txt, so a new one needs no edit elsewhere.
function(gpuhost_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

include(host/cmake/Precompiled.cmake)

# The executable with its modules and tools.
add_custom_target(gpuhost_runtime)

add_subdirectory(plugin_api)
add_subdirectory(host)
gpuhost_add_subdirectories(${PROJECT_SOURCE_DIR}/plugins)

# What a plain run of a built plugin loads. share/scripts/run starts with only this, to be quick.
add_custom_target(gpuhost_essentials)
add_dependencies(gpuhost_essentials gpuhost gpuhost_build_files gpuhost_report gpuhost_sass)
if(GPUHOST_HAS_CUDA)
  add_dependencies(gpuhost_essentials
    gpuhost_backend_cuda gpuhost_backend_sim gpuhost_cudart_12 gpuhost_cudart_13)
else()
  add_dependencies(gpuhost_essentials gpuhost_backend_cpu)
endif()

# All but the tests.
get_property(shipped_plugins GLOBAL PROPERTY GPUHOST_PLUGINS)
list(TRANSFORM shipped_plugins PREPEND plugin_)
add_custom_target(gpuhost_product)
add_dependencies(gpuhost_product gpuhost_runtime ${shipped_plugins})
include(share/packaging/Install.cmake)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
