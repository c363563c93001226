# CTest tells a test nothing of its timeout, and kills it and any open debugger when that comes. So
# the supervisor is told the timeout, and for debugging it is lifted.

# For tests that have none of their own.
function(_gpuharness_pass_on_default_timeout)
  _gpuharness_option(--timeout seconds)
  set(settings "${_gpuharness_test_folder}/DartConfiguration.tcl")
  if(seconds STREQUAL "" AND EXISTS "${settings}")
    file(STRINGS "${settings}" line REGEX "^TimeOut: *[0-9.]+")
    string(REGEX MATCH "[0-9.]+" seconds "${line}")
  endif()
  set(ENV{GPUHARNESS_INTERNAL_CTEST_TIMEOUT} "${seconds}")
endfunction()

# Does nothing for a test that runs no attached program.
function(_gpuharness_set_timeout test seconds)
  get_property(program GLOBAL PROPERTY "_gpuharness_test_${test}")
  get_property(debugged GLOBAL PROPERTY "_gpuharness_debugs_${program}")
  if(program AND NOT seconds STREQUAL "")
    _gpuharness_tell("${test}" CTEST_TIMEOUT "${seconds}")
  endif()
  if(debugged)
    _set_tests_properties("${test}" PROPERTIES TIMEOUT 1000000)
  endif()
endfunction()
