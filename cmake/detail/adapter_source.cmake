# Generates the one source file that an attached target gains. It holds the target's defaults and
# includes the adapter for its framework. The adapter is compiled there, and not into a library,
# because it must see the project's own copy of the framework.
include_guard(GLOBAL)

# `defaults` comes from _gpuharness_resolve_defaults. Sets `out` to the path of the file.
function(_gpuharness_adapter_source target defaults out)
  set(literals "")
  foreach(default IN LISTS defaults)
    string(REGEX MATCH "^(.*)=(.*)$" ignored "${default}")
    set(variable "${CMAKE_MATCH_1}")
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped_bytes "${CMAKE_MATCH_2}")
    set(value "\"${escaped_bytes}\"")
    if(literals STREQUAL "")
      # The first default is the artifact folder in the build tree. A program that has been
      # installed on a machine without that tree uses its working folder instead.
      string(HEX "${CMAKE_BINARY_DIR}" build_tree)
      string(REGEX REPLACE "(..)" "\\\\x\\1" build_tree "${build_tree}")
      set(value "access(\"${build_tree}\", F_OK) == 0 ? ${value} : \"gpuharness-results\"")
    endif()
    string(APPEND literals " \"${variable}\", ${value},")
  endforeach()

  # A project may enable CUDA without C++, and would then not compile a .cpp file.
  set(extension cpp)
  if(NOT CMAKE_CXX_COMPILER_LOADED AND CMAKE_CUDA_COMPILER_LOADED)
    set(extension cu)
  endif()
  set(source "${CMAKE_BINARY_DIR}/gpuharness-generated/${target}.${extension}")
  file(GENERATE OUTPUT "${source}" CONTENT "// Written by gpuharness_attach.
#include <unistd.h>
#define GPUHARNESS_DEFAULTS${literals}
#include <gpuharness/detail/$<TARGET_PROPERTY:${target},GPUHARNESS_FRAMEWORK>_adapter.hpp>
")
  set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES
    GENERATED ON SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON SKIP_LINTING ON)
  set(${out} "${source}" PARENT_SCOPE)
endfunction()
