# Install rules and packages. The component `solutions` is the plugins' sources; all else is
# `runtime`.
#
# The executable finds its parts from its own path, so the folders are fixed. The build tree has the
# same shape and relative RPATHs, so binaries are copied as they are. That also keeps them from being
# stripped of the line tables that --check reads.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)

function(gpuhost_add_install_rules)
  set(lib lib/gpuhost)
  set(cuda_targets)

  install(PROGRAMS $<TARGET_FILE:gpuhost> DESTINATION bin)
  install(PROGRAMS $<TARGET_FILE:gpuhost_cuda2cpp> DESTINATION ${lib})
  install(FILES $<TARGET_FILE:gpuhost_api> $<TARGET_FILE:gpuhost_support> $<TARGET_FILE:gpuhost_cpu>
                ${GPUHOST_LIB_DIR}/toolchain.json ${GPUHOST_LIB_DIR}/exports.map
          DESTINATION ${lib})
  install(FILES $<TARGET_FILE:gpuhost_sim> DESTINATION ${lib})
  install(FILES $<TARGET_FILE:gpuhost_cudart_12> $<TARGET_FILE:gpuhost_cudart_13> DESTINATION ${lib}/sim)
  get_target_property(parts gpuhost_runtime MANUALLY_ADDED_DEPENDENCIES)
  foreach(part IN LISTS parts)
    get_target_property(type ${part} TYPE)
    if(type STREQUAL "MODULE_LIBRARY")
      get_target_property(folder ${part} LIBRARY_OUTPUT_DIRECTORY)
      file(RELATIVE_PATH folder ${PROJECT_BINARY_DIR} ${folder})
      install(FILES $<TARGET_FILE:${part}> DESTINATION ${folder})
    endif()
  endforeach()

  get_property(plugins GLOBAL PROPERTY GPUHOST_PLUGINS)
  foreach(plugin IN LISTS plugins)
    _gpuhost_install_plugin(${plugin})
    get_target_property(folder plugin_${plugin} SOURCE_DIR)
    install(DIRECTORY ${folder}/ DESTINATION share/gpuhost/plugins/${plugin} COMPONENT solutions
            REGEX "/plugins/[^/]+/(build|\\.git)$" EXCLUDE)
    list(APPEND cuda_targets ${plugin}.cuda)
  endforeach()

  # The CUDA runtime is looked for where it was at build time, and where NVIDIA installs it.
  foreach(target IN LISTS cuda_targets ITEMS gpuhost_backend_cuda)
    if(TARGET ${target})
      set_property(TARGET ${target} APPEND PROPERTY
        BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR} /usr/local/cuda/lib64)
    endif()
  endforeach()

  # Only the API goes where a compiler looks by itself: the CPU's cuda_runtime.h must not.
  install(DIRECTORY plugin_api/include/ DESTINATION include)
  install(DIRECTORY plugin_api/cpu/include DESTINATION ${lib})
  # The doctest helper stays source, because it must match the doctest of whoever uses it.
  install(DIRECTORY plugin_api/testing plugin_api/support/include DESTINATION ${lib}/helper
          PATTERN CMakeLists.txt EXCLUDE)

  include(CMakePackageConfigHelpers)
  set(version_file ${PROJECT_BINARY_DIR}/packaging/gpuhostConfigVersion.cmake)
  write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion)
  install(FILES ${version_file} share/packaging/gpuhostConfig.cmake DESTINATION lib/cmake/gpuhost)
  install(DIRECTORY plugin_api/cmake/ DESTINATION lib/cmake/gpuhost)

  set(page ${PROJECT_BINARY_DIR}/share/man/man1/gpuhost.1)
  set(man ${PROJECT_SOURCE_DIR}/share/man)
  add_custom_command(OUTPUT ${page}
    COMMAND ${man}/write-page $<TARGET_FILE:gpuhost> ${page}
    DEPENDS ${parts} ${man}/write-page ${man}/gpuhost.1.in
    COMMENT "Writing the man page" VERBATIM)
  add_custom_target(gpuhost_man ALL DEPENDS ${page})
  add_dependencies(gpuhost_product gpuhost_man)
  install(FILES ${page} DESTINATION share/man/man1)

  install(DIRECTORY share/templates share/slurm share/gpus DESTINATION share/gpuhost
          USE_SOURCE_PERMISSIONS)
  install(PROGRAMS share/scripts/install-nvcc DESTINATION share/gpuhost)
  install(DIRECTORY share/docs/ DESTINATION share/doc/gpuhost)
  install(DIRECTORY share/examples DESTINATION share/doc/gpuhost)
  install(FILES share/completion/gpuhost.bash
          DESTINATION share/bash-completion/completions RENAME gpuhost)
endfunction()
gpuhost_add_install_rules()

set(CPACK_GENERATOR TGZ)
find_program(GPUHOST_SHLIBDEPS dpkg-shlibdeps)
if(GPUHOST_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_CONTACT "the gpuhost project" CACHE STRING "The maintainer that a .deb names")
set(CPACK_PACKAGE_VENDOR gpuhost)
set(CPACK_SOURCE_IGNORE_FILES /[.]git ${PROJECT_BINARY_DIR}/)
set(CPACK_PACKAGE_FILE_NAME gpuhost-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})

# One package, of the components in CPACK_COMPONENTS_ALL.
set(CPACK_COMPONENTS_ALL runtime solutions)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/DebianSettings.cmake)
set(CPACK_GPUHOST_FMT_VERSION ${fmt_VERSION_MAJOR})
set(CPACK_GPUHOST_CUDA_VERSION ${CUDAToolkit_VERSION})
set(CPACK_GPUHOST_BUILD_DIR ${PROJECT_BINARY_DIR})
include(CPack)
