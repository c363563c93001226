include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/discovery_arguments.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/policies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuharness_attach.cmake")

#[=======================================================================[.rst:
gpuharness_discover_tests
-------------------------

Attaches gpuharness to a GoogleTest program and registers each of its cases with CTest.

.. code-block:: cmake

  gpuharness_discover_tests(<target> [BATCH <n>] [NO_CUPTI] [DEFAULTS <setting>=<value>...]
                            [<arguments of gtest_discover_tests>...])

``BATCH``
  Run up to ``n`` cases in each CTest entry, and so start CUDA once for all of them.
#]=======================================================================]
function(gpuharness_discover_tests target)
  list(APPEND CMAKE_MESSAGE_CONTEXT gpuharness_discover_tests)
  _gpuharness_code_to_read_policies(code)
  cmake_language(EVAL CODE "${code}")

  set(arguments "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE ${last})
    string(APPEND arguments " \"\${ARGV${index}}\"")
  endforeach()
  cmake_language(EVAL CODE "_gpuharness_divide_arguments(${arguments})")
  cmake_language(EVAL CODE "_gpuharness_parse_own_arguments(${own_arguments})")
  if(NOT unknown_keyword STREQUAL "")
    # gtest_discover_tests ignores what it does not know, and projects rely on that.
    message(NOTICE "gpuharness_discover_tests(${target}): '${unknown_keyword}' is not an argument "
      "that gpuharness knows for CMake ${CMAKE_VERSION}. It is left to gtest_discover_tests.")
  endif()
  set(arg_FRAMEWORK gtest)
  _gpuharness_attach(gpuharness_discover_tests "${target}")

  # Reading the module again would replace the project's copy of its commands with one that has
  # gpuharness's policies. Older modules also need this variable, which other folders do not see.
  if(NOT COMMAND gtest_discover_tests OR NOT DEFINED _GOOGLETEST_DISCOVER_TESTS_SCRIPT)
    include(GoogleTest)
  endif()
  # The cases are not known until ctest runs, so batches are formed then, by ctest/batches.cmake.
  if(arg_BATCH GREATER 1)
    set_property(TARGET ${target} PROPERTY GPUHARNESS_BATCHED TRUE)
    _gpuharness_run_in_ctest(begin-batches-${arg_BATCH} "_gpuharness_begin_batches(${arg_BATCH})")
  endif()
  _gpuharness_under_caller_policies("gtest_discover_tests(\"\${target}\" ${gtest_arguments})" code)
  cmake_language(EVAL CODE "${code}")
  if(arg_BATCH GREATER 1)
    _gpuharness_run_in_ctest(end-batches "_gpuharness_end_batches()")
  endif()
endfunction()

# Checks BATCH, NO_CUPTI and DEFAULTS, and gives their values to the caller with the prefix `arg`.
function(_gpuharness_parse_own_arguments)
  cmake_parse_arguments(PARSE_ARGV 0 arg "NO_CUPTI" "BATCH" "DEFAULTS")
  _gpuharness_check_arguments(gpuharness_discover_tests
    "BATCH, NO_CUPTI, DEFAULTS and the arguments of gtest_discover_tests")
  if(DEFINED arg_BATCH AND NOT arg_BATCH MATCHES "^[1-9][0-9]*$")
    message(FATAL_ERROR "gpuharness_discover_tests: BATCH is '${arg_BATCH}', "
      "but must be a whole number of at least 1.")
  endif()
  return(PROPAGATE arg_BATCH arg_NO_CUPTI arg_DEFAULTS)
endfunction()
