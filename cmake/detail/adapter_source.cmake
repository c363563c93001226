include_guard(GLOBAL)

# Any text as a C string literal.
function(_gpuharness_literal text out)
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  set(${out} "\"${escaped}\"" PARENT_SCOPE)
endfunction()

# Only the names are checked here. The values are read in one place, when the program runs.
function(_gpuharness_default_literals command defaults out)
  set(known PROFILE DETAIL DIR DEBUG DEBUG_SCRIPT STRICT HANG_SECONDS WAIT_SECONDS REPLAYS
    REPLAY_SECONDS MAX_EVENTS COLD_L2 USE_CUPTI CUPTI CUDA_GDB RECORD_ENV
    RULES RULES_FILE SHAKE SEED SCAN_MB KEEP_RUNS KEEP_MB RESOURCES)
  _gpuharness_literal("${CMAKE_BINARY_DIR}/gpuharness-results" literal)
  set(literals "\"GPUHARNESS_DIR\", ${literal},")
  foreach(default IN LISTS defaults)
    if(NOT default MATCHES "^(GPUHARNESS_)?([A-Z0-9_]+)=(.+)$" OR NOT CMAKE_MATCH_2 IN_LIST known)
      list(JOIN known ", " names)
      message(FATAL_ERROR "${command}: '${default}' is not <setting>=<value>. The settings are ${names}.")
    endif()
    set(name "${CMAKE_MATCH_2}")
    set(value "${CMAKE_MATCH_3}")
    if(name STREQUAL "DIR")
      cmake_path(ABSOLUTE_PATH value BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    elseif(name MATCHES "^(DEBUG_SCRIPT|RULES_FILE)$")
      cmake_path(ABSOLUTE_PATH value BASE_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    endif()
    _gpuharness_literal("${value}" literal)
    string(APPEND literals " \"GPUHARNESS_${name}\", ${literal},")
  endforeach()
  set(${out} "${literals}" PARENT_SCOPE)
endfunction()

# Writes the one source file that the target gains. The adapter is compiled there, and not into a
# library, because it must see the project's own copy of the framework.
function(_gpuharness_adapter_source command target defaults out)
  _gpuharness_default_literals(${command} "${defaults}" literals)
  set(extension cpp)
  if(NOT CMAKE_CXX_COMPILER_LOADED AND CMAKE_CUDA_COMPILER_LOADED)
    set(extension cu)
  endif()
  set(source "${CMAKE_BINARY_DIR}/gpuharness-generated/${target}.${extension}")
  file(GENERATE OUTPUT "${source}" CONTENT "// Written by gpuharness_attach.
#define GPUHARNESS_DEFAULTS ${literals}
#include <gpuharness/detail/$<TARGET_PROPERTY:${target},GPUHARNESS_FRAMEWORK>_adapter.hpp>
")
  set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES
    GENERATED ON SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON SKIP_LINTING ON)
  set(${out} "${source}" PARENT_SCOPE)
endfunction()
