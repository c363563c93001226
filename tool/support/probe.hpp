#pragma once

#include "common/os/environment.hpp"

namespace gpuharness::support {

/// The program that asks the CUDA driver about this machine. It is installed beside the tool.
inline os::Path probe_program() {
  return os::own_executable().replace_filename("gpuharness-probe");
}

}  // namespace gpuharness::support
