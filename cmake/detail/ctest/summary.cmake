# ctest reads this script through CTestCustom.cmake. It makes ctest run `gpuharness after-ctest`
# after the last test. That prints nothing unless the run has profiling or batches.
function(_gpuharness_add_summary)
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/command.cmake")
  _gpuharness_find_command(command)
  # ctest fails if it cannot run the step. Trying costs a process, so only a cross build does that.
  if(command AND EXISTS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cross_compiling")
    execute_process(COMMAND "${command}" --version RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(NOT status EQUAL 0)
      return()
    endif()
  endif()
  if(command)
    # ctest splits the line into words as a shell would.
    string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" command "${command}")
    list(APPEND CTEST_CUSTOM_POST_TEST "\"${command}\" after-ctest")
    set(CTEST_CUSTOM_POST_TEST "${CTEST_CUSTOM_POST_TEST}" PARENT_SCOPE)
  endif()
endfunction()
_gpuharness_add_summary()
