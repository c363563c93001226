# Turns the tests of one gpuharness_discover_tests into batches. Between _gpuharness_begin_batches
# and _gpuharness_end_batches, calls to add_test and set_tests_properties are recorded and not made.
# `gpuharness plan-batches` then answers with the calls to make in their place, as
# tool/ctest/batch_script.hpp describes.
#
# Names and arguments may hold semicolons and brackets, so none is ever put into a list.

function(_gpuharness_begin_batches size)
  set_property(GLOBAL PROPERTY _gpuharness_recorded_calls "")
  set(_gpuharness_batch_size ${size} PARENT_SCOPE)
  set(_gpuharness_is_recording TRUE PARENT_SCOPE)
endfunction()

function(_gpuharness_end_batches)
  set(_gpuharness_is_recording FALSE)
  get_property(calls GLOBAL PROPERTY _gpuharness_recorded_calls)
  file(WRITE "${_gpuharness_calls_file}" "${calls}")
  execute_process(
    COMMAND "${_gpuharness_command}" plan-batches --ctest-pid ${_gpuharness_ctest_pid}
      --size ${_gpuharness_batch_size} "${_gpuharness_calls_file}"
    OUTPUT_VARIABLE answer RESULT_VARIABLE status ERROR_QUIET)
  file(REMOVE "${_gpuharness_calls_file}")
  if(status EQUAL 0)
    cmake_language(EVAL CODE "${answer}")
  else()
    cmake_language(EVAL CODE "${calls}") # Every case still runs, in a process of its own.
  endif()
  set(_gpuharness_is_recording FALSE PARENT_SCOPE)
  set(_gpuharness_has_batches TRUE PARENT_SCOPE)
endfunction()

# Sets `out` to the remaining arguments as code, each in quotes and after a space.
function(_gpuharness_quote out)
  set(code "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE 1 ${last})
    string(REGEX REPLACE "[\"\\\\$]" "\\\\\\0" text "${ARGV${index}}")
    string(APPEND code " \"${text}\"")
  endforeach()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# Records a call as the code that would make it.
function(_gpuharness_record command quoted_arguments)
  set_property(GLOBAL APPEND_STRING PROPERTY _gpuharness_recorded_calls
    "${command}(${quoted_arguments})\n")
endfunction()

# Records a call of add_test, followed by a mark if -R or -E leaves the test out.
function(_gpuharness_record_test test quoted_arguments)
  _gpuharness_record(add_test "${quoted_arguments}")
  _gpuharness_is_selected("${test}" is_selected)
  if(NOT is_selected)
    _gpuharness_record(_gpuharness_not_selected "")
  endif()
endfunction()

# The mark is only for the tool to read. It does nothing if the recorded calls are made after all.
function(_gpuharness_not_selected)
endfunction()

# Sets `out` to whether -R and -E let a test of that name run. Their patterns are in CMake's own
# dialect of regular expressions, so they are matched here and not in the tool.
function(_gpuharness_is_selected name out)
  set(${out} TRUE PARENT_SCOPE)
  # The conditions are nested because `if` would compile an empty pattern even after a false AND.
  if(NOT _gpuharness_exclude STREQUAL "")
    if(name MATCHES "${_gpuharness_exclude}")
      set(${out} FALSE PARENT_SCOPE)
    endif()
  endif()
  if(NOT _gpuharness_include STREQUAL "")
    if(NOT name MATCHES "${_gpuharness_include}")
      set(${out} FALSE PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Sets `batch` to one of two names, according to whether -R and -E select the name `usual`.
function(_gpuharness_name_batch usual if_selected if_not_selected)
  _gpuharness_is_selected("${usual}" is_selected)
  if(is_selected)
    set(batch "${if_selected}" PARENT_SCOPE)
  else()
    set(batch "${if_not_selected}" PARENT_SCOPE)
  endif()
endfunction()

# Marks a test as a batch, and keeps the tool's rules for its properties. The rules are applied here
# because a project's own scripts may set properties on a case at any time after the tool has
# answered. `refused` and `dropped` are lists of property names.
function(_gpuharness_declare_batch batch timeout_multiple refused dropped)
  _set_tests_properties("${batch}" PROPERTIES ENVIRONMENT "${_gpuharness_batch_variable}=1")
  foreach(rule timeout_multiple refused dropped)
    set_property(GLOBAL PROPERTY "_gpuharness_${rule}_of_${batch}" "${${rule}}")
  endforeach()
endfunction()

# Notes that properties for `test` must go to `batch` from now on.
function(_gpuharness_add_to_batch batch test)
  set_property(GLOBAL PROPERTY "_gpuharness_batch_of_${test}" "${batch}")
endfunction()

# Gives a batch one property of one of its cases, according to the batch's rules.
function(_gpuharness_set_batch_property batch property value)
  foreach(rule timeout_multiple refused dropped)
    get_property(${rule} GLOBAL PROPERTY "_gpuharness_${rule}_of_${batch}")
  endforeach()
  if(property STREQUAL "TIMEOUT" AND value MATCHES "^0*([1-9][0-9]*)")
    # CMake has only whole numbers, and adding 1 makes up for any fraction that is cut off.
    math(EXPR seconds "(${CMAKE_MATCH_1} + 1) * ${timeout_multiple}")
    _set_tests_properties("${batch}" PROPERTIES
      TIMEOUT ${seconds} ENVIRONMENT "${_gpuharness_case_timeout_variable}=${value}")
    _gpuharness_apply_timeout("${batch}" ${seconds})
  elseif(property IN_LIST refused AND value)
    message(FATAL_ERROR "gpuharness: a case in the batch '${batch}' has the property ${property}, "
      "which would decide for the others too. Register it without BATCH, through TEST_FILTER.")
  elseif(NOT property IN_LIST dropped)
    _set_tests_properties("${batch}" PROPERTIES "${property}" "${value}")
  endif()
endfunction()

# Takes a batch, and then property names and values in turn.
function(_gpuharness_set_batch_properties batch)
  set(value_index 2)
  while(value_index LESS ARGC)
    math(EXPR name_index "${value_index} - 1")
    _gpuharness_set_batch_property("${batch}" "${ARGV${name_index}}" "${ARGV${value_index}}")
    math(EXPR value_index "${value_index} + 2")
  endwhile()
endfunction()

# Takes the arguments of set_tests_properties, and gives the properties to the batches of any cases
# among its tests.
function(_gpuharness_forward_to_batches)
  set(test_count 0)
  set(properties "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE ${last})
    if(test_count GREATER 0)
      _gpuharness_quote(quoted "${ARGV${index}}")
      string(APPEND properties "${quoted}")
    elseif(ARGV${index} STREQUAL "PROPERTIES")
      set(test_count ${index})
    endif()
  endforeach()
  if(test_count EQUAL 0)
    return()
  endif()

  math(EXPR last_test "${test_count} - 1")
  foreach(index RANGE ${last_test})
    get_property(batch GLOBAL PROPERTY "_gpuharness_batch_of_${ARGV${index}}")
    # Projects give all cases the same properties. A list such as ENVIRONMENT must not grow by each.
    get_property(previous GLOBAL PROPERTY "_gpuharness_last_properties_of_${batch}")
    if(NOT "${batch}" STREQUAL "" AND NOT "${previous}" STREQUAL "${properties}")
      set_property(GLOBAL PROPERTY "_gpuharness_last_properties_of_${batch}" "${properties}")
      cmake_language(EVAL CODE "_gpuharness_set_batch_properties(\"\${batch}\" ${properties})")
    endif()
  endforeach()
endfunction()
