# gpuhost_add_plugin(NAME
#   SOURCES file...            .cu files are built for each flavour, others once and without CUDA
#   [LEARNER_SOURCES file...]  likewise; these are the files that `--with` replaces
#   [CUDA_SOURCES file...]     only for the GPU, such as those that use CUB or cuBLAS
#   [HOPPER_SOURCES file...]   likewise, but their code for sm_90 is sm_90a, which has wgmma
#   [LIBRARIES lib...] [CUDA_LIBRARIES lib...] [DEFINITIONS name[=value]...]
#   [TESTS file...]            the doctest suite NAME_tests
#   [OUTPUT_DIRECTORY folder]  default: GPUHOST_PLUGIN_OUTPUT_DIR, else the current binary folder
#   [YIELDS_NAME]              `--plugin NAME` prefers a user's own exercise in the folder NAME
#   [SEALED]                   a learner's files may use only what their headers declare
#   [FLAVORS cpu check cuda])  default: all; check needs g++ and cuda needs nvcc
#
# Makes NAME.cpu.so, NAME.check.so and NAME.cuda.so, from the targets NAME.cpu, NAME.check and
# NAME.cuda. The target plugin_NAME builds them all, and holds the arguments as GPUHOST_* properties.
function(gpuhost_add_plugin name)
  set(lists SOURCES LEARNER_SOURCES CUDA_SOURCES HOPPER_SOURCES LIBRARIES CUDA_LIBRARIES DEFINITIONS
    TESTS FLAVORS)
  cmake_parse_arguments(PARSE_ARGV 1 arg "YIELDS_NAME;SEALED" OUTPUT_DIRECTORY "${lists}")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "write gpuhost_add_plugin(${name} SOURCES file.cu ...)")
  endif()
  if(NOT arg_FLAVORS)
    set(arg_FLAVORS cpu check cuda)
  endif()
  if(NOT GPUHOST_HAS_CUDA)
    list(REMOVE_ITEM arg_FLAVORS cuda)
  endif()
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(REMOVE_ITEM arg_FLAVORS check)
  endif()
  if(NOT arg_OUTPUT_DIRECTORY AND GPUHOST_PLUGIN_OUTPUT_DIR)
    set(arg_OUTPUT_DIRECTORY ${GPUHOST_PLUGIN_OUTPUT_DIR})
  elseif(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  include(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/GpuhostFlags.cmake)

  add_custom_target(plugin_${name})
  foreach(list IN LISTS lists ITEMS OUTPUT_DIRECTORY YIELDS_NAME SEALED)
    set_property(TARGET plugin_${name} PROPERTY GPUHOST_${list} ${arg_${list}})
  endforeach()
  set_property(GLOBAL APPEND PROPERTY GPUHOST_PLUGINS ${name})

  set(kernel_sources ${arg_SOURCES} ${arg_LEARNER_SOURCES})
  set(plain_sources ${kernel_sources})
  list(FILTER kernel_sources INCLUDE REGEX "\\.cu$")
  list(FILTER plain_sources EXCLUDE REGEX "\\.(cu|cuh|h|hpp)$")

  set(plain_objects)
  if(plain_sources)
    add_library(${name}.objects OBJECT ${plain_sources})
    _gpuhost_compile_with(${name}.objects CXX ${GPUHOST_CXX_FLAGS})
    set(plain_objects $<TARGET_OBJECTS:${name}.objects>)
  endif()

  foreach(flavor IN LISTS arg_FLAVORS)
    set(target ${name}.${flavor})
    string(TOUPPER ${flavor} FLAVOR)
    if(flavor STREQUAL "cuda")
      add_library(${target} MODULE ${kernel_sources} ${arg_CUDA_SOURCES})
      _gpuhost_compile_for_gpu(${target})
      if(arg_HOPPER_SOURCES)
        _gpuhost_add_hopper_objects(${name}.hopper ${arg_HOPPER_SOURCES})
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${name}.hopper>)
      endif()
    elseif(flavor MATCHES "^(cpu|check)$")
      add_library(${target} MODULE)
      _gpuhost_emulate(${target} ${kernel_sources})
      _gpuhost_compile_with(${target} CXX ${GPUHOST_${FLAVOR}_FLAGS})
    else()
      message(FATAL_ERROR "gpuhost_add_plugin: the flavours are cpu, check and cuda, not ${flavor}")
    endif()
    # As libraries, these follow the .cu objects, so an inline function keeps its checked form.
    target_link_libraries(${target} PRIVATE ${plain_objects} ${arg_LIBRARIES} gpuhost::api)
    if(plain_sources)
      add_dependencies(${target} ${name}.objects)
    endif()
    target_link_options(${target} PRIVATE
      ${GPUHOST_${FLAVOR}_LINK_FLAGS} "LINKER:--version-script=${GPUHOST_EXPORTS}")
    set_target_properties(${target} PROPERTIES
      PREFIX "" LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY ${arg_OUTPUT_DIRECTORY})
    add_dependencies(plugin_${name} ${target})
  endforeach()

  # --define compiles the plugin again, and finds its source by this.
  file(CONFIGURE OUTPUT ${arg_OUTPUT_DIRECTORY}/${name}.source
    CONTENT "@CMAKE_CURRENT_SOURCE_DIR@\n" @ONLY)
  if(arg_YIELDS_NAME)
    file(TOUCH ${arg_OUTPUT_DIRECTORY}/${name}.yields)
  else()
    file(REMOVE ${arg_OUTPUT_DIRECTORY}/${name}.yields)
  endif()

  include(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/GpuhostKit.cmake)
  if(arg_LEARNER_SOURCES)
    _gpuhost_add_kit(${name})
  endif()
  if(arg_TESTS AND BUILD_TESTING)
    gpuhost_add_test(${name}_tests SOURCES ${arg_TESTS} DEPENDS plugin_${name})
  endif()
  if(TARGET gpuhost::gpuhost)  # in a user's own project
    _gpuhost_install_plugin(${name})
  endif()
endfunction()

# Puts the libraries and the kit where a gpuhost with the same prefix looks for plugins. They are
# copied as files, since stripping would take away the line tables that --check reads.
function(_gpuhost_install_plugin name)
  set(destination lib/gpuhost/plugins)
  get_target_property(flavors plugin_${name} GPUHOST_FLAVORS)
  foreach(flavor IN LISTS flavors)
    install(FILES $<TARGET_FILE:${name}.${flavor}> DESTINATION ${destination})
  endforeach()
  get_target_property(folder plugin_${name} GPUHOST_OUTPUT_DIRECTORY)
  install(FILES ${folder}/${name}.yields DESTINATION ${destination} OPTIONAL)
  if(TARGET ${name}.kit)
    install(DIRECTORY ${folder}/${name}.kit DESTINATION ${destination})
  endif()
endfunction()

function(_gpuhost_compile_for_gpu target)
  _gpuhost_compile_with(${target} CUDA ${GPUHOST_CUDA_FLAGS})
  target_link_libraries(${target} PRIVATE ${arg_CUDA_LIBRARIES} CUDA::cudart)
  set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
  # CUDA would inherit these, and CMake knows C++20 for nvcc only from 3.25.2 on.
  foreach(property CXX_STANDARD CXX_STANDARD_REQUIRED CXX_EXTENSIONS)
    set_property(TARGET ${target} PROPERTY ${property})
  endforeach()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${GPUHOST_CXX_FLAGS}>")
endfunction()

# Only Hopper runs code for sm_90a, so the PTX stays plain, for later GPUs and the simulator.
function(_gpuhost_add_hopper_objects target)
  add_library(${target} OBJECT ${ARGN})
  _gpuhost_compile_for_gpu(${target})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} gpuhost::api)
  get_target_property(architectures ${target} CUDA_ARCHITECTURES)
  list(TRANSFORM architectures REPLACE "^90-real$" "90a-real")
  list(TRANSFORM architectures REPLACE "^90$" "90a-real;90-virtual")
  set_target_properties(${target} PROPERTIES
    CUDA_ARCHITECTURES "${architectures}" POSITION_INDEPENDENT_CODE ON)
endfunction()

# Gives a target the flags, and the headers and definitions of the plugin that is being added.
function(_gpuhost_compile_with target language)
  set(flags ${ARGN})
  if(CMAKE_BUILD_TYPE STREQUAL "Debug" AND NOT target MATCHES "\\.check$")
    list(FILTER flags EXCLUDE REGEX "^-(O.|g1)$")
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${flags}>")
  target_compile_definitions(${target} PRIVATE ${arg_DEFINITIONS})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  if(target MATCHES "\\.objects$")
    target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} gpuhost::api)
  endif()
endfunction()

# Compiles .cu files as C++, through cuda2cpp. CMake gives a file one language in a folder, so each
# is included from a generated .cpp file.
function(_gpuhost_emulate target)
  get_target_property(rewriter gpuhost::cuda2cpp GPUHOST_PATH)
  if(NOT rewriter)
    get_target_property(rewriter gpuhost::cuda2cpp LOCATION)
  endif()
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source FILENAME file)
    string(MD5 hash "${source}")
    string(SUBSTRING ${hash} 0 6 hash)
    set(wrapper "${CMAKE_CURRENT_BINARY_DIR}/emulated/${hash}/${file}.cpp")
    file(CONFIGURE OUTPUT "${wrapper}" CONTENT "#include \"@source@\"\n" @ONLY)
    target_sources(${target} PRIVATE "${wrapper}")
    set_source_files_properties("${wrapper}" PROPERTIES OBJECT_DEPENDS "${rewriter}")
  endforeach()
  set_property(TARGET ${target} PROPERTY
    CXX_COMPILER_LAUNCHER "${rewriter}" ${CMAKE_CXX_COMPILER_LAUNCHER})
  target_link_libraries(${target} PRIVATE gpuhost::cpu)
  add_dependencies(${target} gpuhost::cuda2cpp)
endfunction()
