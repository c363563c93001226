#pragma once

#include <map>
#include <memory>

#include "harness/shake/bounds/extent.hpp"
#include "harness/shake/bounds/guard_pages.hpp"
#include "harness/shake/shaker.hpp"

namespace gpuharness::shake {

/// An allocation of the program with the memory around it. It lies at the end of a slot of
/// GuardPages, or else inside a larger allocation of the driver's.
struct GuardedBlock {
  Extent extent;
  AddressRange zone{};     ///< All addresses that belong to this block and to no other.
  AddressRange pattern{};  ///< The extent, and the pattern on both sides of it.
  std::optional<GuardPages::Slot> slot;
  /// What the driver allocated, or 0. Beside a slot it is not used, and only keeps the driver's
  /// answers about pitches and pools true.
  CUdeviceptr drivers_own = 0;
  CUcontext context = nullptr;
  std::uint64_t context_id = 0;
  bool is_stream_ordered = false;
  /// It is device memory past Bounds::guarded_repeats. Once freed, it serves its loop again.
  bool is_repeat = false;
  std::atomic<bool> is_reported{false};
};
using BlockPointer = std::shared_ptr<GuardedBlock>;

/// The blocks by address, both live and freed, and the writing and checking of their patterns.
class GuardedBlocks final : public CheckedMemory {
 public:
  explicit GuardedBlocks(Shaker& shaker) : shaker_(shaker) {}

  void add(const BlockPointer& block);
  void remove(const BlockPointer& block);
  std::vector<BlockPointer> live();

  /// The block whose zone holds `address`, or null.
  BlockPointer find(std::uint64_t address);

  /// Another thread may be freeing a block, so its extent is read and changed through these.
  /// mark_freed() returns false if the block is freed already.
  Extent extent_of(const GuardedBlock& block);
  bool mark_freed(GuardedBlock& block, const std::string& stack);

  /// These three need the block's context and InternalCalls. The first writes the pattern around a
  /// new block. Without a stream it is there after SideStream::finish().
  void write_margins(const GuardedBlock& block, CUstream stream);
  /// Fills a freed block with the pattern, and returns when it is there.
  void fill(const GuardedBlock& block);
  /// Records a BadAccess for a change around the block, or also inside it if it has been filled.
  void check_pattern(GuardedBlock& block, bool is_filled = false);

  void add_forbidden_ranges(std::vector<AddressRange>& ranges) override;
  std::optional<Extent> missed_at(std::uint64_t address) override;

 private:
  bool is_faster_on_host(const GuardedBlock& block);
  void write(const GuardedBlock& block, AddressRange range, std::uint8_t value, CUstream stream);
  std::string read(const GuardedBlock& block, AddressRange range);

  Shaker& shaker_;
  std::mutex mutex_;
  std::map<std::uint64_t, BlockPointer> by_end_of_zone_;
};

}  // namespace gpuharness::shake
