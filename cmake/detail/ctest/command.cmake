# Finds the gpuharness command, for the scripts that ctest reads.

# Sets `out` to the command of any configuration that has been built, or to nothing if none has.
function(_gpuharness_find_command out)
  set(${out} "" PARENT_SCOPE)
  set(folder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/commands")
  # The folder's own path may hold wildcards. A question mark matches each of them.
  string(REGEX REPLACE "[[*?]" "?" pattern "${folder}")
  file(GLOB files RELATIVE "${folder}" "${pattern}/*.txt")
  foreach(file IN LISTS files)
    file(READ "${folder}/${file}" command)
    if(EXISTS "${command}")
      set(${out} "${command}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
