# Writes the folder NAME.kit beside a plugin that has LEARNER_SOURCES, for `--with` and
# `gpuhost new --from`. It holds the starter and the rest of the exercise as objects.
function(_gpuhost_add_kit name)
  foreach(property SOURCES LEARNER_SOURCES CUDA_SOURCES HOPPER_SOURCES LIBRARIES CUDA_LIBRARIES
                   DEFINITIONS FLAVORS OUTPUT_DIRECTORY SEALED)
    get_property(${property} TARGET plugin_${name} PROPERTY GPUHOST_${property})
  endforeach()
  _gpuhost_linker_words(libraries ${LIBRARIES})
  set(cuda_libraries)
  if("cuda" IN_LIST FLAVORS)
    _gpuhost_linker_words(cuda_libraries ${CUDA_LIBRARIES})
  endif()

  set(objects)
  list(TRANSFORM FLAVORS PREPEND ${name}. OUTPUT_VARIABLE builds)
  foreach(flavor IN LISTS FLAVORS)
    list(APPEND objects OBJECTS_${flavor} $<TARGET_OBJECTS:${name}.${flavor}>)
    if(flavor STREQUAL "cuda" AND TARGET ${name}.hopper)
      list(APPEND objects $<TARGET_OBJECTS:${name}.hopper>)
    endif()
    if(TARGET ${name}.objects)
      list(APPEND objects $<TARGET_OBJECTS:${name}.objects>)
    endif()
  endforeach()

  set(flags)
  if(SEALED)
    list(APPEND flags SEALED)
  endif()
  set(host gpuhost)
  if(TARGET gpuhost::gpuhost)
    set(host gpuhost::gpuhost)
    list(APPEND flags NOT_SHIPPED)
  else()
    list(APPEND builds gpuhost_teach gpuhost_runtime)  # it loads every module to find `kit`
  endif()
  set(kit ${OUTPUT_DIRECTORY}/${name}.kit)
  file(GLOB_RECURSE starter_parts CONFIGURE_DEPENDS TASK.md starter.mk rubric.ini)
  add_custom_command(OUTPUT ${kit}/recipe.json
    COMMAND ${host} kit ${kit} ${CMAKE_CURRENT_SOURCE_DIR} ${name} ${flags}
            SOURCES ${SOURCES} LEARNER_SOURCES ${LEARNER_SOURCES} CUDA_SOURCES ${CUDA_SOURCES}
            HOPPER_SOURCES ${HOPPER_SOURCES}
            LIBRARIES ${libraries} CUDA_LIBRARIES ${cuda_libraries} DEFINITIONS ${DEFINITIONS}
            ${objects}
    DEPENDS ${host} ${builds} ${LEARNER_SOURCES} ${starter_parts}
    COMMENT "Writing the learner's kit of ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name}.kit ALL DEPENDS ${kit}/recipe.json)
  add_dependencies(plugin_${name} ${name}.kit)
endfunction()

# What CMake would hand the linker for these libraries, as far as a kit can repeat it.
function(_gpuhost_linker_words result)
  set(words)
  foreach(library IN LISTS ARGN)
    if(library MATCHES "^\\$<LINK_ONLY:([^$]*)>$")
      set(library ${CMAKE_MATCH_1})
    endif()
    if(library MATCHES "^(gpuhost(::|_)api$|\\$<|::@)")
      continue()
    elseif(library MATCHES "^CUDA::(.*)")
      # By name, since the toolkit may be elsewhere where the kit is used.
      list(APPEND words -l${CMAKE_MATCH_1})
    elseif(TARGET ${library})
      get_target_property(type ${library} TYPE)
      if(type STREQUAL "OBJECT_LIBRARY")
        list(APPEND words $<TARGET_OBJECTS:${library}>)
      elseif(NOT type STREQUAL "INTERFACE_LIBRARY")
        list(APPEND words $<TARGET_LINKER_FILE:${library}>)
      endif()
      get_property(needed TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
      _gpuhost_linker_words(needed ${needed})
      list(APPEND words ${needed})
    elseif(library MATCHES "^[-/]")
      list(APPEND words ${library})
    else()
      list(APPEND words -l${library})
    endif()
  endforeach()
  set(${result} ${words} PARENT_SCOPE)
endfunction()
