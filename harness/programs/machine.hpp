#pragma once

#include <string>

#include "common/os/text.hpp"

/// What gpuharness-probe finds out about this machine, for `gpuharness doctor` and for ctest. These
/// functions start CUDA, which is why the tool asks another process. Each throws
/// std::runtime_error.
namespace gpuharness::programs {

std::string describe_driver();
std::string describe_gpus();

/// Gives a line "ORDINAL MEBIBYTES" for each visible GPU of the same model and size as the first.
/// Those are the GPUs to which ctest may move a test.
std::string list_interchangeable_gpus();
std::string describe_cupti(const std::string& chosen);

/// Launches a kernel named gpuharness_probe on the first device and waits for it.
void launch_probe_kernel();

/// Patches a kernel through the Sanitizer API, and says which library showed its store.
std::string watch_a_store();

}  // namespace gpuharness::programs
