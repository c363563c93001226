#pragma once

#include <cstdint>

/// How much of a GPU's memory this process needs. It works without CUPTI, and creates no context.
namespace gpuharness::capture::footprint {

enum class Devices { none, first, several };

struct Use {
  Devices devices = Devices::none;
  std::uint64_t allocated = 0;  ///< At the peak, with any request that was refused.
  /// What else the device held at most: the context, modules, stacks and pools, but also other
  /// processes. 0 if not known.
  std::uint64_t besides = 0;
};

/// Must come before the program's first CUDA call. The device is asked only if `alone` on it.
/// Throws std::runtime_error.
void start(bool alone);

Use so_far();

}  // namespace gpuharness::capture::footprint
