# Reads the arguments of the commands that wrappers.cmake, survey.cmake and discovery.cmake wrap.

# Sets `out` to code that passes on a function's first `count` arguments exactly. Passing ${ARGV}
# would drop empty arguments and split those that hold semicolons.
function(_gpuharness_forwarding_code count out)
  set(code "")
  # The code is kept, because it is needed several times for each of thousands of tests.
  get_property(code GLOBAL PROPERTY _gpuharness_forwarding_code_${count})
  if(NOT code AND count GREATER 0)
    math(EXPR last "${count} - 1")
    foreach(index RANGE ${last})
      string(APPEND code " \"\${ARGV${index}}\"")
    endforeach()
    set_property(GLOBAL PROPERTY _gpuharness_forwarding_code_${count} "${code}")
  endif()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# Sets `out` to the real path of the attached program that `path` leads to, or to nothing if it
# leads to none that this run looks after. A relative path starts from the current build folder.
function(_gpuharness_program_at path out)
  # The answer for a full path is kept, because thousands of tests may have the same one.
  get_property(program GLOBAL PROPERTY "_gpuharness_real_path_of_${path}")
  if(NOT program)
    file(READ_SYMLINK /proc/self/cwd folder)
    get_filename_component(program "${path}" REALPATH BASE_DIR "${folder}")
    if(IS_ABSOLUTE "${path}")
      set_property(GLOBAL PROPERTY "_gpuharness_real_path_of_${path}" "${program}")
    endif()
  endif()
  if(NOT DEFINED "_gpuharness_is_wrapped_${program}")
    set(program "")
  endif()
  set(${out} "${program}" PARENT_SCOPE)
endfunction()
