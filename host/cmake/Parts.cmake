# Each folder of the host is a part: one target, made of the files in that folder.
#
# gpuhost_add_part(NAME
#   [USES part...]       the parts whose headers it includes; what those use comes along
#   [LINKS library...]   other people's libraries
#   [BUSY]               it works through much data, so it is optimised for speed and not for size
#   [LOADED_AS path])    makes it lib/gpuhost/PATH.so, which the host loads when it needs it
#
# The parts outside modules/ are the core. They are linked into the executable, which exports them
# to the modules, so a module carries no second copy of the console or the option parser.
function(gpuhost_add_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg BUSY LOADED_AS "USES;LINKS")
  set(target gpuhost_${name})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)

  if(arg_LOADED_AS)
    add_library(${target} MODULE ${sources})
    cmake_path(GET arg_LOADED_AS PARENT_PATH below)
    cmake_path(GET arg_LOADED_AS FILENAME file)
    set_target_properties(${target} PROPERTIES
      PREFIX "" OUTPUT_NAME ${file} LIBRARY_OUTPUT_DIRECTORY ${GPUHOST_LIB_DIR}/${below})
    target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
    add_dependencies(gpuhost_runtime ${target})
  else()
    add_library(${target} STATIC ${sources})
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD "${GPUHOST_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
  if(NOT arg_BUSY)
    # Most parts only wait for others, and this takes a third off the time that they take to compile.
    target_compile_options(${target} PRIVATE "$<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-Os>")
    if(COMMAND gpuhost_precompile)
      gpuhost_precompile(${target} small)
    endif()
  endif()
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC gpuhost_support Threads::Threads PRIVATE ${arg_LINKS})
  list(TRANSFORM arg_USES PREPEND gpuhost_)
  gpuhost_limit_includes(${target} ${arg_USES})

  get_target_property(folder ${target} GPUHOST_FOLDER)
  if(NOT folder MATCHES "^host/modules/")
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
    set_property(GLOBAL APPEND PROPERTY GPUHOST_CORE ${target})
  endif()
  get_property(core GLOBAL PROPERTY GPUHOST_CORE)
  foreach(used IN LISTS arg_USES)
    if(used IN_LIST core AND NOT target IN_LIST core)
      # Only a test program links it. A module finds it in the executable.
      set(used "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${used}>")
    endif()
    target_link_libraries(${target} PUBLIC ${used})
  endforeach()
endfunction()

# Has the files in the current folder include only from the folders of `target`, of the targets named
# after it, and of what those use.
function(gpuhost_limit_includes target)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES GPUHOST_FOLDER ${folder} GPUHOST_USES "${ARGN}")
  set_property(GLOBAL APPEND PROPERTY GPUHOST_PARTS ${target})
endfunction()

# The folders of a part and of all that it uses, directly or not.
function(_gpuhost_folders_in_reach result part)
  set(folders)
  set(pending ${part})
  while(pending)
    list(POP_BACK pending part)
    get_target_property(folder ${part} GPUHOST_FOLDER)
    if(folder AND NOT folder IN_LIST folders)
      list(APPEND folders ${folder})
      get_property(uses TARGET ${part} PROPERTY GPUHOST_USES)
      list(APPEND pending ${uses})
    endif()
  endwhile()
  set(${result} ${folders} PARENT_SCOPE)
endfunction()

# All parts share one include path, so the compiler would not notice a use that is not named.
function(gpuhost_check_parts)
  get_property(parts GLOBAL PROPERTY GPUHOST_PARTS)
  foreach(part IN LISTS parts)
    _gpuhost_folders_in_reach(allowed ${part})
    list(GET allowed 0 own)
    file(GLOB files ${PROJECT_SOURCE_DIR}/${own}/*.[ch]pp ${PROJECT_SOURCE_DIR}/${own}/*.cu)
    foreach(file IN LISTS files)
      file(STRINGS ${file} includes REGEX "^#include \"host/")
      list(TRANSFORM includes REPLACE "^#include \"(.*)/[^/]*\".*" "\\1")
      list(REMOVE_ITEM includes ${allowed})
      if(includes)
        message(SEND_ERROR "${file} includes from ${includes}, which the USES in "
          "${own}/CMakeLists.txt do not reach")
      endif()
    endforeach()
  endforeach()
endfunction()
