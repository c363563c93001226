# Hands the timeouts of attached programs' tests to their supervisors, which end a hung case just
# before CTest would. The test then fails with an exit code, and not by a timeout. Some properties
# tell those two apart, so a test with a property that the tool has not listed is left to CTest.
#
# Unlike in a CMakeLists.txt, setting a test's ENVIRONMENT here adds to it.

# Tells a test its timeout, and lifts that timeout if the program may open a debugger.
function(_gpuharness_apply_timeout test)
  if(NOT DEFINED _gpuharness_timeout_variable)
    return()
  endif()
  get_property(program GLOBAL PROPERTY "_gpuharness_program_of_${test}")
  get_property(seconds GLOBAL PROPERTY "_gpuharness_timeout_of_${test}")
  get_property(obstacle GLOBAL PROPERTY "_gpuharness_obstacle_of_${test}")
  if(NOT "${obstacle}" STREQUAL "")
    _gpuharness_return_timeout("${test}" "${program}" "${seconds}" "${obstacle}")
    return()
  endif()
  if(NOT "${seconds}" STREQUAL "")
    _set_tests_properties("${test}" PROPERTIES
      ENVIRONMENT "${_gpuharness_timeout_variable}=${seconds}")
  elseif(NOT DEFINED _gpuharness_default_timeout)
    return() # CTest may have a default timeout that the supervisor has not been told.
  endif()
  if(DEFINED "_gpuharness_lifted_timeout_${program}")
    _set_tests_properties("${test}" PROPERTIES TIMEOUT ${_gpuharness_lifted_timeout_${program}})
    set_property(GLOBAL PROPERTY "_gpuharness_is_lifted_${test}" TRUE)
  endif()
endfunction()

# Gives a test's timeout back to CTest because of `obstacle`, and says so once for each obstacle.
function(_gpuharness_return_timeout test program seconds obstacle)
  if(seconds STREQUAL "")
    set(seconds "${_gpuharness_default_timeout}")
  endif()
  if(seconds STREQUAL "")
    set(seconds 0) # CTest takes this for no timeout.
  endif()
  _set_tests_properties("${test}" PROPERTIES ENVIRONMENT "${_gpuharness_timeout_variable}=0")
  get_property(is_lifted GLOBAL PROPERTY "_gpuharness_is_lifted_${test}")
  if(is_lifted)
    _set_tests_properties("${test}" PROPERTIES TIMEOUT "${seconds}")
  endif()
  if(seconds GREATER 0 AND DEFINED _gpuharness_gate_variable)
    _gpuharness_tell_gate("${test}" NO_WAIT 1) # A gate that waits takes the timeout over.
  endif()
  get_property(is_said GLOBAL PROPERTY "_gpuharness_is_said_${obstacle}")
  if(seconds GREATER 0 AND NOT is_said AND DEFINED "_gpuharness_wants_notices_${program}")
    set_property(GLOBAL PROPERTY "_gpuharness_is_said_${obstacle}" TRUE)
    message(NOTICE "[gpuharness] The timeout of tests with ${obstacle} is left to CTest, "
      "which ends a hang or a debugger without saving anything.")
  endif()
endfunction()

# Takes note of one property that the project has given to a test of an attached program, and
# that the tool has not listed as harmless.
function(_gpuharness_note_property test program name value)
  if(name STREQUAL "SKIP_RETURN_CODE")
    # The supervisor would otherwise report that exit code as a failure.
    _set_tests_properties("${test}" PROPERTIES
      ENVIRONMENT "${_gpuharness_skip_code_variable}=${value}")
  endif()
  if(name STREQUAL "WILL_FAIL" AND DEFINED _gpuharness_attached_tests)
    set(is_on 0)
    if(value MATCHES "^(1|[Oo][Nn]|[Yy]([Ee][Ss])?|[Tt][Rr][Uu][Ee])$") # CTest takes only these.
      set(is_on 1)
    endif()
    _gpuharness_tell_summary("${test}" WILL_FAIL ${is_on})
  endif()
  if(name STREQUAL "TIMEOUT" AND value MATCHES "^[0-9]*\\.?[0-9]+$")
    set_property(GLOBAL PROPERTY "_gpuharness_timeout_of_${test}" "${value}")
  elseif(name STREQUAL "TIMEOUT")
    set_property(GLOBAL PROPERTY "_gpuharness_timeout_of_${test}" "${value}")
    set_property(GLOBAL PROPERTY "_gpuharness_obstacle_of_${test}" "a TIMEOUT that is no decimal")
  elseif(name MATCHES "^ENVIRONMENT" AND value MATCHES "(^|;)GPUHARNESS_DEBUG(_SCRIPT)?="
      AND DEFINED "_gpuharness_lifted_timeout_${program}")
    # The test may turn its supervisor off, and nobody would then keep a lifted timeout.
    set_property(GLOBAL PROPERTY "_gpuharness_obstacle_of_${test}" "debug settings of their own")
  elseif(name MATCHES "^ENVIRONMENT(_MODIFICATION)?$"
      OR (name STREQUAL "SKIP_RETURN_CODE" AND value GREATER 1)) # A hung case exits with 1.
    return()
  else()
    set_property(GLOBAL PROPERTY "_gpuharness_obstacle_of_${test}" "the property ${name}")
  endif()
  _gpuharness_apply_timeout("${test}")
endfunction()
