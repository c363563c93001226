include_guard(GLOBAL)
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
  # These are the keywords of gtest_discover_tests, by the number of values that they take.
  set(options NO_PRETTY_TYPES NO_PRETTY_VALUES)
  set(single TEST_PREFIX TEST_SUFFIX WORKING_DIRECTORY TEST_LIST DISCOVERY_TIMEOUT XML_OUTPUT_DIR
    DISCOVERY_MODE)
  set(multiple EXTRA_ARGS DISCOVERY_EXTRA_ARGS PROPERTIES TEST_FILTER)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_CUPTI;${options}" "BATCH;${single}"
    "DEFAULTS;${multiple}")
  # gtest_discover_tests allows its keywords to have no value, and projects rely on that when they
  # fill them from variables that may be empty.
  if(DEFINED arg_KEYWORDS_MISSING_VALUES)
    list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES ${single} ${multiple})
    if(NOT arg_KEYWORDS_MISSING_VALUES)
      unset(arg_KEYWORDS_MISSING_VALUES)
    endif()
  endif()
  _gpuharness_check_arguments(gpuharness_discover_tests
    "BATCH, NO_CUPTI, DEFAULTS and the arguments of gtest_discover_tests")
  if(DEFINED arg_BATCH AND NOT arg_BATCH MATCHES "^[1-9][0-9]*$")
    message(FATAL_ERROR "gpuharness_discover_tests: BATCH is '${arg_BATCH}', "
      "but must be a whole number of at least 1.")
  endif()
  set(arg_FRAMEWORK gtest)
  _gpuharness_attach(gpuharness_discover_tests "${target}")

  # The other arguments go to gtest_discover_tests as references to ARGV<n>. A list would lose empty
  # arguments and split those that hold semicolons.
  set(forwarded "")
  set(is_forwarded TRUE)
  set(gtest_keywords ${options} ${single} ${multiple})
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE ${last})
    if(ARGV${index} MATCHES "^(BATCH|NO_CUPTI|DEFAULTS)$")
      set(is_forwarded FALSE)
    elseif(ARGV${index} IN_LIST gtest_keywords)
      set(is_forwarded TRUE)
    endif()
    if(is_forwarded)
      string(APPEND forwarded " \"\${ARGV${index}}\"")
    endif()
  endforeach()

  # The cases are not known until ctest runs, so batches are formed then, by ctest/batches.cmake.
  include(GoogleTest)
  if(arg_BATCH GREATER 1)
    set_property(TARGET ${target} PROPERTY GPUHARNESS_BATCHED TRUE)
    _gpuharness_run_in_ctest(begin-batches-${arg_BATCH} "_gpuharness_begin_batches(${arg_BATCH})")
  endif()
  cmake_language(EVAL CODE "gtest_discover_tests(${forwarded})")
  if(arg_BATCH GREATER 1)
    _gpuharness_run_in_ctest(end-batches "_gpuharness_end_batches()")
  endif()
endfunction()
