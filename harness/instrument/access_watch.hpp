#pragma once

#include <vector>

#include "harness/instrument/access_log.h"
#include "harness/instrument/launched_kernels.hpp"

namespace gpuharness::instrument {

/// Sees which threads use forbidden addresses in global memory, and ends their warps before they
/// do. It does not see asynchronous and bulk copies, textures or surfaces.
class AccessWatch final : public LaunchedKernels {
 public:
  struct Seen {
    std::uint64_t count = 0;
    std::vector<LoggedAccess> first;
  };

  /// Call it before CUDA starts. Throws as Patcher::start() does. The watch is never destroyed.
  static AccessWatch& start() { return *new AccessWatch; }

  /// Patches the kernels of a launch and watches it. The device must be idle for this and for
  /// take().
  void watch(const intercept::LaunchCall& launch, std::vector<AddressRange> forbidden,
             bool only_writes);
  Seen take();

  std::string problem() { return patcher().problem(); }

 private:
  AccessWatch();

  CUdeviceptr memory_ = 0;  ///< The AccessLog, and behind it the forbidden ranges.
  std::uint64_t memory_bytes_ = 0;
  std::uint64_t memory_context_ = 0;
};

}  // namespace gpuharness::instrument
