# Wraps add_test and set_tests_properties, through which every test passes however the project
# registers it. CMake keeps the originals as _add_test and _set_tests_properties. The wrappers look
# each test up in the tool's answer, and give it its timeout and its claim on the GPUs.
#
# Unlike in a CMakeLists.txt, setting a test's ENVIRONMENT here adds to it.

# Sets `out` to code that passes on a function's first `count` arguments exactly. Passing ${ARGV}
# would drop empty arguments and split those that hold semicolons.
function(_gpuharness_forwarding_code count out)
  set(code "")
  # The code is kept, because it is needed several times for each of thousands of tests.
  get_property(code GLOBAL PROPERTY _gpuharness_forwarding_code_${count})
  if(NOT code)
    math(EXPR last "${count} - 1")
    foreach(index RANGE ${last})
      string(APPEND code " \"\${ARGV${index}}\"")
    endforeach()
    set_property(GLOBAL PROPERTY _gpuharness_forwarding_code_${count} "${code}")
  endif()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# Tells a test of an attached program its timeout, and lifts that timeout if the program may open a
# debugger. `seconds` is empty if the test has no timeout of its own. Other tests are left alone.
function(_gpuharness_apply_timeout test seconds)
  get_property(program GLOBAL PROPERTY "_gpuharness_program_of_${test}")
  if("${program}" STREQUAL "")
    return()
  endif()
  if(NOT seconds STREQUAL "")
    _set_tests_properties("${test}" PROPERTIES
      ENVIRONMENT "${_gpuharness_timeout_variable}=${seconds}")
  endif()
  if(DEFINED "_gpuharness_lifted_timeout_${program}")
    _set_tests_properties("${test}" PROPERTIES TIMEOUT ${_gpuharness_lifted_timeout_${program}})
  endif()
endfunction()

# Has a test measure the GPU memory that it needs, and claims what it needed last time. The tool
# does not know the names of tests, so the key that names a test's measurement is made here.
function(_gpuharness_apply_claim test program)
  string(MD5 key "${program} ${test}")
  set(claim _gpuharness_claim_${key})
  if(NOT DEFINED ${claim})
    set(claim _gpuharness_unmeasured_claim)
  endif()
  _set_tests_properties("${test}" PROPERTIES
    ENVIRONMENT "${_gpuharness_need_variable}=${key}" ${${claim}})
endfunction()

function(add_test test)
  _gpuharness_forwarding_code(${ARGC} arguments)
  if(_gpuharness_is_recording)
    cmake_language(EVAL CODE "_gpuharness_quote(quoted ${arguments})")
    _gpuharness_record_test("${test}" "${quoted}")
    return()
  endif()
  cmake_language(EVAL CODE "_add_test(${arguments})")

  # The program may follow a launcher such as mpirun, so it is looked for in the whole command.
  string(REPLACE "/" ";" path_parts ";${ARGN};")
  foreach(program IN LISTS _gpuharness_programs)
    string(FIND "${path_parts}" ";${program};" position)
    if(position GREATER -1)
      set_property(GLOBAL PROPERTY "_gpuharness_program_of_${test}" "${program}")
      _gpuharness_apply_timeout("${test}" "")
      if(DEFINED "_gpuharness_is_measured_${program}")
        _gpuharness_apply_claim("${test}" "${program}")
      endif()
      break()
    endif()
  endforeach()
endfunction()

function(set_tests_properties)
  _gpuharness_forwarding_code(${ARGC} arguments)
  if(_gpuharness_is_recording)
    cmake_language(EVAL CODE "_gpuharness_quote(quoted ${arguments})")
    _gpuharness_record(set_tests_properties "${quoted}")
    return()
  endif()
  cmake_language(EVAL CODE "_set_tests_properties(${arguments})")
  if(_gpuharness_has_batches)
    cmake_language(EVAL CODE "_gpuharness_forward_to_batches(${arguments})")
  endif()

  if(NOT ";${ARGV};" MATCHES ";TIMEOUT;([0-9.]+);")
    return()
  endif()
  set(seconds "${CMAKE_MATCH_1}")
  foreach(index RANGE ${ARGC})
    if("${ARGV${index}}" STREQUAL "PROPERTIES")
      break()
    endif()
    _gpuharness_apply_timeout("${ARGV${index}}" "${seconds}")
  endforeach()
endfunction()
