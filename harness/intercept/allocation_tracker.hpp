#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "harness/intercept/process_state.hpp"

namespace gpuharness::intercept {

/// Records allocations and releases in the journal without CUPTI, and knows which blocks of
/// addressable memory are live.
class AllocationTracker : public Interceptor {
 public:
  struct Block {
    std::uint64_t bytes;
    /// Counts allocations from 1. Unlike the address, it is the same each time that the case runs.
    std::uint64_t ordinal;
    journal::MemoryKind kind = journal::MemoryKind::device;
    std::uint32_t context = 0;  ///< The block ends with this context, unless that is 0.
  };
  using BlocksByAddress = std::map<std::uint64_t, Block>;

  /// If `note_call` is given, it is called for each allocation, and gives its correlation id.
  explicit AllocationTracker(ProcessState& process, std::function<std::uint32_t()> note_call = {})
      : Interceptor(memory_calls | context_calls),
        process_(process),
        note_call_(std::move(note_call)) {}

  CUresult allocate(const AllocationCall& call, Next next) override;
  CUresult release(const ReleaseCall& call, Next next) override;
  CUresult destroy_context(const DestroyContextCall& call, Next next) override;

  /// Adds a block that no call has allocated. The journal does not hear of it.
  void add(std::uint64_t address, Block block);

  BlocksByAddress live();
  /// This number rises whenever live() would give another answer.
  std::uint64_t changes() const { return changes_; }
  /// The live block that holds `address`, with its own address.
  std::optional<BlocksByAddress::value_type> holding(std::uint64_t address);
  /// Whether a live block begins in the range.
  bool has_any_in(std::uint64_t address, std::uint64_t bytes);

 private:
  ProcessState& process_;
  std::function<std::uint32_t()> note_call_;
  std::mutex mutex_;
  BlocksByAddress live_;
  std::uint64_t count_ = 0;
  std::atomic<std::uint64_t> changes_{0};
};

/// Whether an allocation that ended with `result` has produced memory. One that was only captured
/// into a graph has not.
inline bool has_allocated(const AllocationCall& call, CUresult result,
                          const StreamCaptures& stream_captures) {
  if (result != CUDA_SUCCESS || call.address == nullptr || call.bytes == 0) return false;
  return call.stream == nullptr || !stream_captures.includes(call.stream);
}

}  // namespace gpuharness::intercept
