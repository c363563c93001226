#pragma once

#include <string>

#include "harness/os/text.hpp"

/// Questions for `gpuharness doctor`. They start CUDA, so they belong in a process of their own.
/// Each throws std::runtime_error with the cause.
namespace gpuharness::capture::machine {

std::string describe_driver();
std::string describe_gpus();
std::string describe_cupti(const std::string& chosen);

/// Launches a kernel named gpuharness_probe on the first device and waits for it.
void launch_probe_kernel();

}  // namespace gpuharness::capture::machine
