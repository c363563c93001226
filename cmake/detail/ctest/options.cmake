# What ctest was asked to do. It has no variable for any of this, so its command line is read.
file(STRINGS /proc/self/cmdline _gpuharness_command_line ENCODING UTF-8)
string(APPEND _gpuharness_command_line ";")

# The folder that it tests. CMake's own idea of the current folder is empty here in some versions.
file(READ_SYMLINK /proc/self/cwd _gpuharness_test_folder)

# `names` is a regular expression. The value is empty if the option is not given.
function(_gpuharness_option names out)
  set(${out} "" PARENT_SCOPE)
  if(_gpuharness_command_line MATCHES ".*;(${names})[;=]([^;]*)")
    set(${out} "${CMAKE_MATCH_2}" PARENT_SCOPE)
  endif()
endfunction()

# A preset may set the number of jobs.
function(_gpuharness_is_parallel out)
  set(${out} FALSE PARENT_SCOPE)
  if(_gpuharness_command_line MATCHES ";(-j[0-9]*|--parallel|--preset)[;=]" OR DEFINED ENV{CTEST_PARALLEL_LEVEL})
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Whether any of these settings is on, in the environment or else in the caller's default_<name>.
function(_gpuharness_any_on out)
  set(${out} FALSE PARENT_SCOPE)
  foreach(name IN LISTS ARGN)
    string(STRIP "$ENV{GPUHARNESS_${name}}" value)
    if(value STREQUAL "")
      set(value "${default_${name}}")
    endif()
    string(TOLOWER "${value}" value)
    if(NOT value MATCHES "^(|off|0|false|no|n|none)$")
      set(${out} TRUE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
