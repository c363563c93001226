#pragma once

#include <vector>

#include "debughooks/snapshots/memory_images.hpp"

namespace gpuharness::debughooks {

/// The ranges of memory that are compared around one launch. Buffers of one type that follow each
/// other, as the rows of a table do, share a range.
struct WatchPlan {
  std::vector<WatchedRange> ranges;
  /// For each range, its buffers by rising address.
  std::vector<std::vector<LaunchBuffer>> buffers;
  std::uint32_t gaps = 0;  ///< Bits of protocol::SnapshotGap.
};

/// If the ranges are larger than `byte_limit` together, the largest are cut to equal sizes.
WatchPlan plan_watch(ReachableBuffers reachable, const Blocks& blocks, std::uint64_t byte_limit);

}  // namespace gpuharness::debughooks
