# The gpuharness command of any configuration that has been built; empty if there is none.
function(_gpuharness_command out)
  set(${out} "" PARENT_SCOPE)
  _gpuharness_files_in(commands files)
  foreach(file IN LISTS files)
    file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/commands/${file}" command)
    if(EXISTS "${command}")
      set(${out} "${command}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# The names of the files in a folder beside this script, whose own path may hold wildcards.
function(_gpuharness_files_in folder out)
  set(folder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${folder}")
  string(REGEX REPLACE "[[*?]" "?" pattern "${folder}")
  file(GLOB files RELATIVE "${folder}" "${pattern}/*")
  set(${out} "${files}" PARENT_SCOPE)
endfunction()
