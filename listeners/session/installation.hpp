#pragma once

#include "common/os/environment.hpp"
#include "common/protocol/variables.hpp"

/// Where the other files of this library's installation are.
namespace gpuharness::listeners {

inline os::Path library_folder() {
  static const char in_this_library = 0;
  return os::object_holding(&in_this_library).parent_path();
}

inline os::Path tool_path() {
  return (library_folder() / GPUHARNESS_TOOL_FROM_LIBRARY).lexically_normal();
}

inline os::Path injection_library_path() { return library_folder() / protocol::injection_library; }

}  // namespace gpuharness::listeners
