#pragma once

#include <deque>

#include "harness/shake/bounds/guarded_blocks.hpp"

namespace gpuharness::shake {

/// Holds freed blocks back, so that a later use of one shows. A block in a slot is unmapped, and
/// only its addresses are kept. Any other is filled with the pattern, which is checked when the
/// block is finally given to the driver. The caller holds InternalCalls.
class FreedBlocks {
 public:
  static constexpr std::size_t most_unmapped = 2048;
  static constexpr std::size_t most_filled = 64;
  static constexpr std::uint64_t largest_filled = 1 << 20;

  FreedBlocks(Shaker& shaker, GuardedBlocks& blocks, GuardPages& pages)
      : shaker_(shaker), blocks_(blocks), pages_(pages) {}

  /// The device has finished with the block.
  void add(const BlockPointer& block);

  /// The device will have finished with the block when `stream` has come this far. Without a
  /// stream, that is known only at the next call of collect_all().
  void add_when_reached(const BlockPointer& block, CUstream stream);
  bool has_waiting() const { return waiting_count_ > 0; }

  /// Adds the blocks whose streams have come far enough. It waits a little for those that
  /// `is_wanted` accepts, which is also told how many bytes are waiting.
  void collect(const std::function<bool(const GuardedBlock&, std::uint64_t)>& is_wanted = {});

  /// All streams of the context are idle. A null context stands for all.
  void collect_all(CUcontext context);

  /// Gives a freed block of the same loop as `wanted`, whose margins still hold the pattern, or
  /// null.
  BlockPointer take_spare(const GuardedBlock& wanted);

  /// Gives the filled and spare blocks of the context, or of all, to the driver. It checks the
  /// former.
  void give_back_filled(CUcontext context);

 private:
  struct Waiting {
    BlockPointer block;
    CUevent reached = nullptr;
  };

  void stop_waiting(const Waiting& waiting);
  void give_back(const BlockPointer& block, bool is_filled);

  Shaker& shaker_;
  GuardedBlocks& blocks_;
  GuardPages& pages_;
  std::mutex mutex_;
  std::deque<Waiting> waiting_;
  std::atomic<std::size_t> waiting_count_{0};
  std::deque<BlockPointer> unmapped_;
  std::deque<BlockPointer> filled_;
  std::deque<BlockPointer> spare_;
};

}  // namespace gpuharness::shake
