#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/instrument/launched_kernels.hpp"
#include "harness/instrument/store_log.h"

namespace gpuharness::instrument {

/// What the device did to the watched range during one launch.
struct SeenStores {
  std::uint64_t count = 0;
  std::vector<LoggedStore> latest;  ///< The oldest comes first.
  /// The range around the watched one that no store has touched since watch().
  std::uint64_t untouched_begin = 0;
  std::uint64_t untouched_end = 0;
  bool saw_kernel = false;
};

/// Sees which threads store to a few bytes of global memory, and with which instructions. It does
/// not see the stores of bulk copies, which some tensor-core kernels use.
class StoreWatch final : public LaunchedKernels {
 public:
  /// Call it before CUDA starts. Only the modules of watched launches are patched, unless
  /// `for_graphs` is set: a graph's kernels must be patched before it is instantiated.
  /// Throws as Patcher::start() does. The watch is never destroyed.
  static StoreWatch& start(bool for_graphs) { return *new StoreWatch(for_graphs); }

  /// Watches the launches that follow in the calling thread's context. The device must be idle for
  /// this and for take().
  void watch(std::uint64_t address, std::uint64_t bytes);
  void stop() { stop_watching(); }

  /// Gives what has been seen since the last call.
  SeenStores take();

  /// The first error, after which stores may have been missed.
  std::string problem();

 private:
  explicit StoreWatch(bool for_graphs);

  CUdeviceptr log_ = 0;
  bool lacks_memory_ = false;
  StoreLogHeader header_{};
};

}  // namespace gpuharness::instrument
