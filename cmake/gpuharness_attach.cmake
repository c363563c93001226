include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/adapter_source.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/framework.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/register_with_ctest.cmake")

#[=======================================================================[.rst:
gpuharness_attach
-----------------

Adds gpuharness to a test or benchmark program, and leaves its registration with CTest alone.

.. code-block:: cmake

  gpuharness_attach(<target> [FRAMEWORK gtest|benchmark] [NO_CUPTI]
                    [DEFAULTS <setting>=<value>...])

``FRAMEWORK``
  Needed only where the target's libraries do not show which of the two it runs.

``NO_CUPTI``
  Never load CUPTI into this program, because it uses CUPTI itself.

``DEFAULTS``
  Settings for when the environment gives none, such as ``PROFILE=on``. They follow those in the
  variable ``GPUHARNESS_DEFAULTS``. A relative ``DIR`` is in the current build folder.
#]=======================================================================]
function(gpuharness_attach target)
  list(APPEND CMAKE_MESSAGE_CONTEXT gpuharness_attach)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_CUPTI" "FRAMEWORK" "DEFAULTS")
  _gpuharness_refuse_leftovers(gpuharness_attach "FRAMEWORK, NO_CUPTI, DEFAULTS")
  if(DEFINED arg_FRAMEWORK AND NOT arg_FRAMEWORK MATCHES "^(gtest|benchmark)$")
    message(FATAL_ERROR "gpuharness_attach: FRAMEWORK is '${arg_FRAMEWORK}', but must be gtest or benchmark.")
  endif()
  _gpuharness_attach(gpuharness_attach "${target}")
endfunction()

# Reads the caller's arg_UNPARSED_ARGUMENTS and arg_KEYWORDS_MISSING_VALUES.
function(_gpuharness_refuse_leftovers command keywords)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 first)
    message(FATAL_ERROR "${command}: unknown argument '${first}'. It takes a target and ${keywords}.")
  endif()
  if(DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${command}: ${arg_KEYWORDS_MISSING_VALUES} needs a value.")
  endif()
endfunction()

function(_gpuharness_check_target command target)
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "${command}: '${target}' is not a target. Call it after add_executable.")
  endif()
  get_target_property(type "${target}" TYPE)
  get_target_property(imported "${target}" IMPORTED)
  get_target_property(aliased "${target}" ALIASED_TARGET)
  if(NOT type STREQUAL "EXECUTABLE" OR imported OR aliased)
    message(FATAL_ERROR "${command}: '${target}' is not an executable that this project builds. "
      "Name the test program itself, not a library, an alias or an imported target.")
  endif()
endfunction()

# Reads the caller's arg_FRAMEWORK, arg_NO_CUPTI and arg_DEFAULTS.
function(_gpuharness_attach command target)
  _gpuharness_check_target(${command} "${target}")
  get_target_property(attached ${target} GPUHARNESS_ATTACHED)
  if(attached AND (arg_NO_CUPTI OR arg_DEFAULTS))
    message(FATAL_ERROR "${command}: '${target}' is already attached. Give its options in the first call.")
  elseif(attached)
    return()
  endif()
  set_property(TARGET ${target} PROPERTY GPUHARNESS_ATTACHED TRUE)
  set_property(TARGET ${target} PROPERTY GPUHARNESS_FRAMEWORK ${arg_FRAMEWORK})
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _gpuharness_choose_adapter [[${target}]])")

  set(defaults ${GPUHARNESS_DEFAULTS} ${arg_DEFAULTS})
  if(arg_NO_CUPTI)
    list(APPEND defaults USE_CUPTI=off)
  endif()
  _gpuharness_adapter_source(${command} ${target} "${defaults}" source)
  target_sources(${target} PRIVATE "${source}")
  # Not target_link_libraries, which would have to match the signature that the project uses.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES gpuharness::gpuharness)
  add_dependencies(${target} gpuharness::cli)
  _gpuharness_register_with_ctest(${target} "${defaults}")
endfunction()
