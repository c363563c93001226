# Wraps add_test and set_tests_properties, through which every test passes however the project
# registers it. CMake keeps the originals as _add_test and _set_tests_properties. The wrappers look
# each test up in the tool's answer, and give it its batch, its timeout and its claim on the GPUs.
#
# Unlike in a CMakeLists.txt, setting a test's ENVIRONMENT here adds to it.
include("${CMAKE_CURRENT_LIST_DIR}/arguments.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/batches.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/sharing.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/timeouts.cmake")

set(_gpuharness_may_run "^")
if(DEFINED _gpuharness_runs_only_included)
  set(_gpuharness_may_run "${_gpuharness_include}")
endif()

string(ASCII 31 _gpuharness_field_end)
string(ASCII 30 _gpuharness_record_end)

# Adds a record to the list of attached programs' tests, which tool/ctest/run_record.hpp describes.
function(_gpuharness_tell_summary test key value)
  set(end "${_gpuharness_field_end}")
  file(APPEND "${_gpuharness_attached_tests}"
    "${test}${end}${key}${end}${value}${_gpuharness_record_end}")
endfunction()

# These run for each of thousands of tests, so their usual paths make as few calls as they can.

function(add_test test)
  # A test that will not run only has to keep its number, and none if it is inside a batch. CTest's
  # set_tests_properties searches all tests for each call, so leaving those calls out more than pays
  # for the wrappers.
  if(NOT test MATCHES "${_gpuharness_may_run}")
    if(_gpuharness_is_adding_batch OR NOT DEFINED "_gpuharness_batch_of_${test}")
      _add_test("${test}" not-selected)
      return()
    elseif(NOT DEFINED "_gpuharness_begins_batch_${test}")
      return()
    endif()
  endif()
  if(DEFINED "_gpuharness_batch_of_${test}" AND NOT _gpuharness_is_adding_batch)
    _gpuharness_replace_by_batch("${test}" "${ARGV1}" is_batched)
    if(is_batched)
      return()
    endif()
  endif()

  set(program "${ARGV1}")
  if(NOT DEFINED "_gpuharness_is_wrapped_${program}")
    _gpuharness_program_at("${ARGV1}" program)
    # The program may follow a launcher such as mpirun. Only a full path counts there, because the
    # launcher alone knows what a relative one means.
    foreach(index RANGE ${ARGC})
      if(program STREQUAL "" AND index GREATER 1 AND index LESS ARGC
          AND IS_ABSOLUTE "${ARGV${index}}")
        _gpuharness_program_at("${ARGV${index}}" program)
      endif()
    endforeach()
  endif()

  _gpuharness_forwarding_code(${ARGC} arguments)
  if(DEFINED "_gpuharness_is_measured_${program}")
    cmake_language(EVAL CODE "_gpuharness_add_measured_test(\"\${program}\" ${arguments})")
  else()
    cmake_language(EVAL CODE "_add_test(${arguments})")
  endif()
  if(NOT program STREQUAL "")
    set_property(GLOBAL PROPERTY "_gpuharness_program_of_${test}" "${program}")
    if(DEFINED _gpuharness_attached_tests)
      _gpuharness_tell_summary("${test}" program "${program}")
      string(REPLACE ";" "\\;" escaped "${test}")
      _set_tests_properties("${test}" PROPERTIES
        ENVIRONMENT "${_gpuharness_test_variable}=${escaped}")
    endif()
    if(DEFINED "_gpuharness_lifted_timeout_${program}")
      _gpuharness_apply_timeout("${test}")
    endif()
  endif()
endfunction()

function(set_tests_properties test)
  if(NOT test MATCHES "${_gpuharness_may_run}" AND ARGV1 STREQUAL "PROPERTIES")
    return()
  endif()
  if(ARGC LESS 4 OR NOT ARGV1 STREQUAL "PROPERTIES")
    _gpuharness_forwarding_code(${ARGC} arguments)
    cmake_language(EVAL CODE "_gpuharness_set_properties_of_each(${arguments})")
    return()
  endif()
  get_property(is_batched GLOBAL PROPERTY "_gpuharness_is_batched_${test}")
  if(is_batched AND NOT _gpuharness_is_adding_batch)
    return()
  endif()

  _gpuharness_forwarding_code(${ARGC} arguments)
  cmake_language(EVAL CODE "_set_tests_properties(${arguments})")
  get_property(program GLOBAL PROPERTY "_gpuharness_program_of_${test}")
  if(NOT program)
    return()
  endif()
  if(DEFINED _gpuharness_gate_variable)
    cmake_language(EVAL CODE "_gpuharness_tell_gates(${arguments})")
  endif()
  foreach(index RANGE 2 ${ARGC} 2)
    if(NOT DEFINED "_gpuharness_is_harmless_${ARGV${index}}" AND index LESS ARGC)
      math(EXPR next "${index} + 1")
      if(next LESS ARGC AND NOT DEFINED "_gpuharness_is_harmless_${ARGV${index}}=${ARGV${next}}")
        _gpuharness_note_property("${test}" "${program}" "${ARGV${index}}" "${ARGV${next}}")
      endif()
    endif()
  endforeach()
endfunction()

# Takes the arguments of set_tests_properties, and makes a call for each of their tests.
function(_gpuharness_set_properties_of_each)
  set(test_count 0)
  while(test_count LESS ARGC AND NOT "${ARGV${test_count}}" STREQUAL "PROPERTIES")
    math(EXPR test_count "${test_count} + 1")
  endwhile()
  _gpuharness_forwarding_code(${ARGC} arguments)
  math(EXPR remaining "${ARGC} - ${test_count}")
  if(test_count EQUAL 0 OR remaining LESS 3)
    cmake_language(EVAL CODE "_set_tests_properties(${arguments})") # It sets no property.
    return()
  endif()
  _gpuharness_forwarding_code(${test_count} tests)
  string(LENGTH "${tests}" length)
  string(SUBSTRING "${arguments}" ${length} -1 properties)
  math(EXPR last "${test_count} - 1")
  foreach(index RANGE ${last})
    cmake_language(EVAL CODE "set_tests_properties(\"\${ARGV${index}}\" ${properties})")
  endforeach()
endfunction()
