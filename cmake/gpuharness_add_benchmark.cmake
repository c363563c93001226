include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/detail/policies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuharness_attach.cmake")

#[=======================================================================[.rst:
gpuharness_add_benchmark
------------------------

Attaches gpuharness to a Google Benchmark program and registers it as one CTest test. The test is
labelled ``benchmark``, runs while no other test does, and fails if a benchmark calls
``SkipWithError``.

.. code-block:: cmake

  gpuharness_add_benchmark(<target> [NAME <test>] [EXTRA_ARGS <argument>...]
                           [WORKING_DIRECTORY <folder>] [PROPERTIES <name> <value>...]
                           [NO_CUPTI] [DEFAULTS <setting>=<value>...])
#]=======================================================================]
function(gpuharness_add_benchmark target)
  list(APPEND CMAKE_MESSAGE_CONTEXT gpuharness_add_benchmark)
  _gpuharness_code_to_read_policies(code)
  cmake_language(EVAL CODE "${code}")
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_CUPTI" "NAME;WORKING_DIRECTORY"
    "EXTRA_ARGS;PROPERTIES;DEFAULTS")
  _gpuharness_check_arguments(gpuharness_add_benchmark
    "NAME, EXTRA_ARGS, WORKING_DIRECTORY, PROPERTIES, NO_CUPTI, DEFAULTS")
  set(arg_FRAMEWORK benchmark)
  _gpuharness_attach(gpuharness_add_benchmark "${target}")

  if(NOT DEFINED arg_NAME)
    set(arg_NAME "${target}")
  endif()
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  _gpuharness_under_caller_policies([[
    add_test(NAME "${arg_NAME}" COMMAND ${target} ${arg_EXTRA_ARGS}
      WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}")]] code)
  cmake_language(EVAL CODE "${code}")
  # With the harness off, a benchmark program exits with 0 whatever happened, so only its output
  # shows an error. The patterns are those of the console, JSON and CSV formats.
  set(errors "ERROR OCCURRED" "\"error_occurred\": true" "\",,,,,,,,true,\"")
  set_tests_properties("${arg_NAME}" PROPERTIES
    RUN_SERIAL TRUE FAIL_REGULAR_EXPRESSION "${errors}" ${arg_PROPERTIES})
  set_property(TEST "${arg_NAME}" APPEND PROPERTY LABELS benchmark)
endfunction()
