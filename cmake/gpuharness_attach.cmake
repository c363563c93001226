include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/adapter_source.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/defaults.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/framework.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/install_rpath.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/register_with_ctest.cmake")

#[=======================================================================[.rst:
gpuharness_attach
-----------------

Adds gpuharness to a test or benchmark program, and leaves its registration with CTest alone.

.. code-block:: cmake

  gpuharness_attach(<target> [FRAMEWORK gtest|catch2|benchmark] [NO_CUPTI]
                    [DEFAULTS <setting>=<value>...])

``FRAMEWORK``
  The framework that the program runs. Give it only if the target's libraries do not show that.

``NO_CUPTI``
  Never load CUPTI into this program, because it uses CUPTI itself.

``DEFAULTS``
  Settings that apply when the environment does not give them, such as ``PROFILE=on``. They
  override those in the variable ``GPUHARNESS_DEFAULTS``. A relative ``DIR`` starts from the current
  build folder, and a relative ``DEBUG_SCRIPT`` or ``RULES_FILE`` from the current source folder.
#]=======================================================================]
function(gpuharness_attach target)
  list(APPEND CMAKE_MESSAGE_CONTEXT gpuharness_attach)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_CUPTI" "FRAMEWORK" "DEFAULTS")
  _gpuharness_check_arguments(gpuharness_attach "FRAMEWORK, NO_CUPTI, DEFAULTS")
  if(DEFINED arg_FRAMEWORK AND NOT arg_FRAMEWORK MATCHES "^(gtest|catch2|benchmark)$")
    message(FATAL_ERROR
      "gpuharness_attach: FRAMEWORK is '${arg_FRAMEWORK}', but must be gtest, catch2 or benchmark.")
  endif()
  _gpuharness_attach(gpuharness_attach "${target}")
endfunction()

# Stops the configure if the caller's cmake_parse_arguments, with the prefix `arg`, found an unknown
# argument or a keyword without a value. The message lists `keywords` as what `command` takes.
function(_gpuharness_check_arguments command keywords)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 first)
    message(FATAL_ERROR
      "${command}: unknown argument '${first}'. It takes a target and ${keywords}.")
  endif()
  if(DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${command}: ${arg_KEYWORDS_MISSING_VALUES} needs a value.")
  endif()
endfunction()

# Stops the configure unless a source file can be added to the target and it becomes a program.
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

# Attaches the target, for all three public commands. It takes its options from the caller's
# arg_FRAMEWORK, arg_NO_CUPTI and arg_DEFAULTS. `command` is the name that errors give.
function(_gpuharness_attach command target)
  _gpuharness_check_target(${command} "${target}")
  get_target_property(attached ${target} GPUHARNESS_ATTACHED)
  if(attached AND (arg_NO_CUPTI OR arg_DEFAULTS))
    message(FATAL_ERROR
      "${command}: '${target}' is already attached. Give its options in the first call.")
  elseif(attached)
    return()
  endif()
  set_property(TARGET ${target} PROPERTY GPUHARNESS_ATTACHED TRUE)
  set_property(TARGET ${target} PROPERTY GPUHARNESS_FRAMEWORK ${arg_FRAMEWORK})
  # A deferred call expands its variables only when it runs, so EVAL fixes the target's name now.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _gpuharness_choose_adapter [[${target}]])")

  set(defaults ${GPUHARNESS_DEFAULTS} ${arg_DEFAULTS})
  if(arg_NO_CUPTI)
    list(APPEND defaults USE_CUPTI=off)
  endif()
  _gpuharness_resolve_defaults(${command} "${defaults}" defaults)
  _gpuharness_adapter_source(${target} "${defaults}" source)
  target_sources(${target} PRIVATE "${source}")
  # target_link_libraries cannot be used: CMake refuses to mix its plain and keyword signatures, and
  # the project may use either.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES gpuharness::gpuharness)
  add_dependencies(${target} gpuharness::cli)
  _gpuharness_find_library_when_installed(${target})
  _gpuharness_register_with_ctest(${target} "${defaults}")
endfunction()
