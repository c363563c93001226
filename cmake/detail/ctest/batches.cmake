# Registers the batches that the tool has planned, each in the place of its first case. The cases
# themselves, and the properties that the project gives them, never reach ctest: the tool has seen
# those properties in its survey, and the batch has them already.
#
# Names and arguments may hold semicolons and brackets, so none is ever put into a list.

# Takes a test for whose name the plan has a batch. Sets `out` to whether the batch runs that test.
function(_gpuharness_replace_by_batch test program out)
  set(number "${_gpuharness_batch_of_${test}}")
  # A test of the same name may come from a build tree that the survey did not cover.
  get_property(is_repeated GLOBAL PROPERTY "_gpuharness_is_batched_${test}" SET)
  set(is_batched FALSE)
  if(NOT is_repeated AND program STREQUAL "${_gpuharness_batch_program_${number}}")
    set(is_batched TRUE)
    get_property(is_registered GLOBAL PROPERTY _gpuharness_is_registered_${number})
    if(NOT is_registered)
      set_property(GLOBAL PROPERTY _gpuharness_is_registered_${number} TRUE)
      # The batch passes through the wrappers, and may have the name of one of its cases.
      set(_gpuharness_is_adding_batch TRUE)
      cmake_language(EVAL CODE "${_gpuharness_batch_code_${number}}")
    endif()
  endif()
  set_property(GLOBAL PROPERTY "_gpuharness_is_batched_${test}" ${is_batched})
  set(${out} ${is_batched} PARENT_SCOPE)
endfunction()

# Sets `batch` to one of two names, according to whether -R and -E select the name `usual`.
function(_gpuharness_name_batch usual if_selected if_not_selected)
  set(batch "${if_selected}" PARENT_SCOPE)
  # The conditions are nested because `if` would compile an empty pattern even after a false AND.
  if(NOT _gpuharness_exclude STREQUAL "")
    if(usual MATCHES "${_gpuharness_exclude}")
      set(batch "${if_not_selected}" PARENT_SCOPE)
    endif()
  endif()
  if(NOT _gpuharness_include STREQUAL "")
    if(NOT usual MATCHES "${_gpuharness_include}")
      set(batch "${if_not_selected}" PARENT_SCOPE)
    endif()
  endif()
endfunction()
