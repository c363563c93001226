# Whether a case can be in a batch depends on calls that come after its own, in any folder. So the
# tool first has a second ctest read the project's tests, with this script in charge. The script
# registers nothing. It adds a record of each call to the global property _gpuharness_survey, as
# tool/ctest/survey.hpp describes.
include("${CMAKE_CURRENT_LIST_DIR}/arguments.cmake")
string(ASCII 31 _gpuharness_field_end)
string(ASCII 30 _gpuharness_record_end)

# Records the arguments of the calling function as a call of `command`.
macro(_gpuharness_record command count)
  _gpuharness_forwarding_code(${count} arguments)
  cmake_language(EVAL CODE
    "string(JOIN \"${_gpuharness_field_end}\" record ${command} ${count} ${arguments})")
  set_property(GLOBAL APPEND_STRING PROPERTY _gpuharness_survey "${record}${_gpuharness_record_end}")
endmacro()

# Takes the name of a record, and then its arguments.
function(_gpuharness_note)
  _gpuharness_record(note ${ARGC})
endfunction()

function(_gpuharness_begin_batches size)
  _gpuharness_note(batch_size ${size})
endfunction()

function(_gpuharness_end_batches)
  _gpuharness_note(batch_size 0)
endfunction()

# The patterns of -R and -E are in CMake's own dialect of regular expressions, so they are matched
# here and not in the tool. An option that is not given gets a pattern that matches nothing.
foreach(option include exclude)
  if(_gpuharness_${option} STREQUAL "")
    set(_gpuharness_${option} ".^")
  endif()
endforeach()

# Evaluating code for each of thousands of calls is slow, so the two functions below write eight
# arguments for a call that has no more.
function(add_test test)
  if(ARGC GREATER 8)
    _gpuharness_record(add_test ${ARGC})
  else()
    string(JOIN "${_gpuharness_field_end}" record add_test ${ARGC} "${ARGV0}" "${ARGV1}" "${ARGV2}"
      "${ARGV3}" "${ARGV4}" "${ARGV5}" "${ARGV6}" "${ARGV7}${_gpuharness_record_end}")
    set_property(GLOBAL APPEND_STRING PROPERTY _gpuharness_survey "${record}")
  endif()
  if(test MATCHES "${_gpuharness_include}")
    _gpuharness_note(included)
  endif()
  if(test MATCHES "${_gpuharness_exclude}")
    _gpuharness_note(excluded)
  endif()
endfunction()

function(set_tests_properties)
  if(ARGC GREATER 8)
    _gpuharness_record(set_tests_properties ${ARGC})
  else()
    string(JOIN "${_gpuharness_field_end}" record set_tests_properties ${ARGC} "${ARGV0}" "${ARGV1}"
      "${ARGV2}" "${ARGV3}" "${ARGV4}" "${ARGV5}" "${ARGV6}" "${ARGV7}${_gpuharness_record_end}")
    set_property(GLOBAL APPEND_STRING PROPERTY _gpuharness_survey "${record}")
  endif()
endfunction()

# ctest reads CTestCustom.cmake apart from the test files, which cannot see its variables.
function(_gpuharness_record_ignored_tests)
  file(READ_SYMLINK /proc/self/cwd _gpuharness_folder)
  if(EXISTS "${_gpuharness_folder}/CTestCustom.cmake")
    include("${_gpuharness_folder}/CTestCustom.cmake")
  else()
    include("${_gpuharness_folder}/CTestCustom.ctest" OPTIONAL)
  endif()
  foreach(test IN LISTS CTEST_CUSTOM_TESTS_IGNORE)
    _gpuharness_note(ignored "${test}")
  endforeach()
endfunction()
_gpuharness_record_ignored_tests()

if(COMMAND discover_tests)
  include("${CMAKE_CURRENT_LIST_DIR}/discovery.cmake")
endif()
