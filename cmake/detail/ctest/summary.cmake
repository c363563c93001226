# ctest reads this script through CTestCustom.cmake. It makes ctest run `gpuharness after-ctest`
# after the last test. That prints nothing unless a test was profiled or ran in a batch.
function(_gpuharness_add_summary)
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/command.cmake")
  _gpuharness_find_command(command)
  if(command)
    # ctest splits the line into words as a shell would.
    string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" command "${command}")
    list(APPEND CTEST_CUSTOM_POST_TEST "\"${command}\" after-ctest")
    set(CTEST_CUSTOM_POST_TEST "${CTEST_CUSTOM_POST_TEST}" PARENT_SCOPE)
  endif()
endfunction()
_gpuharness_add_summary()
