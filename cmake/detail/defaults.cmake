# Checks the DEFAULTS that a project gives for a target, and makes their paths absolute.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/settings_table.cmake")

# Appends GPUHARNESS_<name>=<value> to the list named `list`. The value is written in hexadecimal,
# so that no character in it means anything to a list, a generator expression or a compiler.
function(_gpuharness_append_default list name value)
  string(HEX "${value}" hex)
  list(APPEND ${list} "GPUHARNESS_${name}=${hex}")
  return(PROPAGATE ${list})
endfunction()

# Sets `out` to the target's defaults in the form above. A later entry overrides an earlier one.
# `command` is the name that an error gives. Only the names are checked here, because the values
# have a single reader, in common/settings.
function(_gpuharness_resolve_defaults command defaults out)
  _gpuharness_settings_table(rows)
  list(FILTER rows EXCLUDE REGEX "=refused$")
  list(TRANSFORM rows REPLACE "=.*" "" OUTPUT_VARIABLE names)

  set(resolved "")
  _gpuharness_append_default(resolved DIR "${CMAKE_BINARY_DIR}/gpuharness-results")
  foreach(default IN LISTS defaults)
    if(NOT default MATCHES "^(GPUHARNESS_)?([A-Z0-9_]+)=(.+)$" OR NOT CMAKE_MATCH_2 IN_LIST names)
      list(JOIN names ", " names)
      message(FATAL_ERROR
        "${command}: '${default}' is not <setting>=<value>. The settings are ${names}.")
    endif()
    set(name "${CMAKE_MATCH_2}")
    set(value "${CMAKE_MATCH_3}")
    if(value MATCHES "^~(/|$)")
      # The settings' reader puts the home folder in place of the tilde when a test runs.
    elseif("${name}=build_path" IN_LIST rows)
      cmake_path(ABSOLUTE_PATH value BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    elseif("${name}=source_path" IN_LIST rows)
      cmake_path(ABSOLUTE_PATH value BASE_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    endif()
    _gpuharness_append_default(resolved ${name} "${value}")
  endforeach()
  set(${out} "${resolved}" PARENT_SCOPE)
endfunction()
