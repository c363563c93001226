#pragma once

#include <string>

#include "common/os/text.hpp"

/// Questions of `gpuharness doctor` and ctest. They start CUDA, so they belong in a process of
/// their own. Each throws std::runtime_error with the cause.
namespace gpuharness::capture::machine {

std::string describe_driver();
std::string describe_gpus();
/// "ORDINAL MEBIBYTES" on a line for each visible GPU of the same model and size as the first:
/// those to which a test can be moved.
std::string list_interchangeable_gpus();
std::string describe_cupti(const std::string& chosen);

/// Launches a kernel named gpuharness_probe on the first device and waits for it.
void launch_probe_kernel();

}  // namespace gpuharness::capture::machine
