#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "harness/intercept/process_state.hpp"

namespace gpuharness::intercept {

/// Records allocations and releases in the journal without CUPTI, and knows which are live.
/// Allocations that are being captured into a graph, and physical ones, are left out.
class AllocationTracker : public Interceptor {
 public:
  struct Block {
    std::uint64_t bytes;
    /// Counts allocations from 1. Unlike the address, it is the same each time that the case runs.
    std::uint64_t ordinal;
  };
  using BlocksByAddress = std::map<std::uint64_t, Block>;

  explicit AllocationTracker(ProcessState& process)
      : Interceptor(memory_calls), process_(process) {}

  CUresult allocate(const AllocationCall& call, Next next) override;
  CUresult release(const ReleaseCall& call, Next next) override;

  BlocksByAddress live();

 private:
  ProcessState& process_;
  std::mutex mutex_;
  BlocksByAddress live_;
  std::uint64_t count_ = 0;
};

/// Whether an allocation that ended with `result` has produced memory that can be used and has an
/// address. One that was only captured into a graph has not.
inline bool has_produced_memory(const AllocationCall& call, CUresult result,
                                const StreamCaptures& stream_captures) {
  if (result != CUDA_SUCCESS || call.address == nullptr || call.bytes == 0) return false;
  return call.stream == nullptr || !stream_captures.includes(call.stream);
}

}  // namespace gpuharness::intercept
