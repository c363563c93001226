include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/gpuharness_attach.cmake")

#[=======================================================================[.rst:
gpuharness_install_runtime
--------------------------

Installs gpuharness's libraries and programs beside attached programs that the project installs, so
that those run and can be profiled wherever the installation is moved.

.. code-block:: cmake

  gpuharness_install_runtime(<target>... [DESTINATION <folder>] [COMPONENT <component>]
                             [EXCLUDE_FROM_ALL])

``DESTINATION``
  The folder into which the project installs the targets. The default is that of ``install``.
  gpuharness's files go into ``<folder>/gpuharness-runtime``.

``COMPONENT``, ``EXCLUDE_FROM_ALL``
  These are passed on to ``install``.
#]=======================================================================]
function(gpuharness_install_runtime)
  list(APPEND CMAKE_MESSAGE_CONTEXT gpuharness_install_runtime)
  cmake_parse_arguments(PARSE_ARGV 0 arg "EXCLUDE_FROM_ALL" "DESTINATION;COMPONENT" "")
  set(targets ${arg_UNPARSED_ARGUMENTS})
  unset(arg_UNPARSED_ARGUMENTS)
  _gpuharness_check_arguments(gpuharness_install_runtime "")
  if(NOT targets)
    message(FATAL_ERROR "gpuharness_install_runtime: name the programs that the project installs.")
  endif()

  # The library finds the command by a relative path, so their two folders keep their names.
  get_target_property(lib gpuharness::gpuharness GPUHARNESS_LIB_DIR)
  get_target_property(bin gpuharness::gpuharness GPUHARNESS_BIN_DIR)
  foreach(target IN LISTS targets)
    _gpuharness_check_target(gpuharness_install_runtime "${target}")
    set_property(TARGET ${target} PROPERTY GPUHARNESS_RUNTIME "$ORIGIN/gpuharness-runtime/${lib}")
  endforeach()

  if(NOT DEFINED arg_DESTINATION AND DEFINED CMAKE_INSTALL_BINDIR)
    set(arg_DESTINATION "${CMAKE_INSTALL_BINDIR}")
  elseif(NOT DEFINED arg_DESTINATION)
    set(arg_DESTINATION bin)
  endif()
  set(options "")
  if(DEFINED arg_COMPONENT)
    list(APPEND options COMPONENT "${arg_COMPONENT}")
  endif()
  if(arg_EXCLUDE_FROM_ALL)
    list(APPEND options EXCLUDE_FROM_ALL)
  endif()
  set(libraries DESTINATION "${arg_DESTINATION}/gpuharness-runtime/${lib}" ${options})
  set(programs DESTINATION "${arg_DESTINATION}/gpuharness-runtime/${bin}" ${options})

  get_target_property(is_imported gpuharness::gpuharness IMPORTED)
  if(is_imported)
    install(PROGRAMS "$<TARGET_FILE:gpuharness::gpuharness>"
      "$<TARGET_FILE_DIR:gpuharness::gpuharness>/libgpuharness_injection.so"
      "$<TARGET_FILE_DIR:gpuharness::gpuharness>/libgpuharness_preload.so" ${libraries})
    install(PROGRAMS "$<TARGET_FILE:gpuharness::cli>"
      "$<TARGET_FILE_DIR:gpuharness::cli>/gpuharness-probe"
      "$<TARGET_FILE_DIR:gpuharness::cli>/gpuharness-capsule" ${programs})
  else()
    install(TARGETS gpuharness gpuharness_injection gpuharness_preload gpuharness_cli
      gpuharness_probe gpuharness_capsule_runner
      LIBRARY ${libraries} NAMELINK_SKIP RUNTIME ${programs})
  endif()
endfunction()
