# ctest, not cmake, reads this script before any test is registered. It asks the tool what this run
# needs, and applies the answer. The decisions are made in tool/ctest. The scripts here keep only
# what has to happen inside ctest, or once for each test, where starting a process would be too
# slow.
if(COMMAND _gpuharness_begin_batches)
  return() # Every folder on the way down to an attached target includes this script.
endif()
cmake_policy(VERSION 3.25)

# gpuharness_discover_tests puts calls to these around its tests. Only the survey needs them.
function(_gpuharness_begin_batches)
endfunction()
function(_gpuharness_end_batches)
endfunction()

if(DEFINED _gpuharness_survey_file)
  include("${CMAKE_CURRENT_LIST_DIR}/survey.cmake")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/command.cmake")
_gpuharness_find_command(_gpuharness_command)
if(NOT _gpuharness_command)
  return() # The command has not been built. The tests run as they would without gpuharness.
endif()

# ctest has no variables for its options, so the tool reads them from ctest's entry in /proc.
file(READ_SYMLINK /proc/self _gpuharness_ctest_pid)
set(ENV{GPUHARNESS_INTERNAL_CTEST_CONFIG} "${CTEST_CONFIGURATION_TYPE}")
execute_process(
  COMMAND "${_gpuharness_command}" before-ctest
    --ctest-pid ${_gpuharness_ctest_pid} "${CMAKE_CURRENT_LIST_DIR}"
  OUTPUT_VARIABLE _gpuharness_answer RESULT_VARIABLE _gpuharness_status ERROR_QUIET)
unset(ENV{GPUHARNESS_INTERNAL_CTEST_CONFIG})
if(NOT _gpuharness_status EQUAL 0)
  return() # The command may be built for another machine. The tests run without it here too.
endif()

# The answer only sets variables, which tool/ctest/run_plan.hpp lists.
cmake_language(EVAL CODE "${_gpuharness_answer}")
if(DEFINED _gpuharness_notice)
  message(NOTICE "${_gpuharness_notice}")
endif()

# A serial run with the harness off and no batch has no programs to look after, and wraps nothing.
# CMake keeps only one earlier definition of a command, so a second wrapper would call itself.
if(NOT DEFINED _gpuharness_wraps OR COMMAND _add_test)
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/wrappers.cmake")
if(COMMAND discover_tests AND CMAKE_VERSION VERSION_LESS 4.4.4)
  include("${CMAKE_CURRENT_LIST_DIR}/discovery.cmake")
endif()
