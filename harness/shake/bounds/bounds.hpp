#pragma once

#include "harness/shake/bounds/freed_blocks.hpp"

namespace gpuharness::shake {

/// GPUHARNESS_SHAKE=bounds. It takes the driver's place for allocations, so it must be the last in
/// the chain. Device memory ends at an unmapped page, and all memory has a pattern around it.
class Bounds final : public intercept::Interceptor, public intercept::MovedMemory {
 public:
  /// A guard page costs far more than a pattern. So a loop gets one for only so many allocations of
  /// one size and host stack in each case.
  static constexpr unsigned guarded_repeats = 64;

  explicit Bounds(Shaker& shaker)
      : Interceptor(intercept::memory_calls | intercept::context_calls | intercept::copy_calls |
                    intercept::launch_calls | intercept::pointer_calls),
        shaker_(shaker),
        may_move_device_memory_(shaker.settings.guard_bytes > 0) {}

  CUresult allocate(const intercept::AllocationCall& call, intercept::Next next) override;
  CUresult release(const intercept::ReleaseCall& call, intercept::Next next) override;
  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override;
  CUresult copy(const intercept::CopyCall& call, intercept::Next next) override;
  CUresult destroy_context(const intercept::DestroyContextCall& call,
                           intercept::Next next) override;
  void begin_case(const std::string& name, bool is_replay_target) override;
  void end_case() override;
  void note_case_is_idle() override;

  std::optional<Allocation> allocation_holding(CUdeviceptr address) override;
  bool is_held_back(CUdeviceptr address) override;
  void require_unmoved(const char* call, CUdeviceptr address) override;
  void release_spare_memory() override;

  CheckedMemory& checked_memory() { return blocks_; }

 private:
  // These six, and allocate(), are in bounds_allocation.cpp.
  bool is_repeated_too_often(const Extent& extent);
  bool put_in_slot(GuardedBlock& block, const intercept::AllocationCall& call, CUdevice device);
  CUresult pad(GuardedBlock& block, const intercept::AllocationCall& call, intercept::Next next);
  bool put_in_spare(GuardedBlock& block);
  CUresult hand_out(const BlockPointer& block, const intercept::AllocationCall& call);
  void record_memory(const GuardedBlock& block, journal::MemoryChange change) const;

  bool is_refused_copy(const values::Region& region, journal::AccessSeen seen);

  Shaker& shaker_;
  GuardPages pages_{shaker_.driver, shaker_.settings.guard_bytes};
  GuardedBlocks blocks_{shaker_};
  FreedBlocks freed_{shaker_, blocks_, pages_};
  /// If this is false, device memory stays where the driver puts it, with a pattern only after it.
  std::atomic<bool> may_move_device_memory_;
  std::mutex mutex_;  ///< It guards repeats_.
  std::map<std::pair<const std::string*, std::uint64_t>, std::uint64_t> repeats_;
  std::atomic<CUdevice> first_device_{-1};
  std::atomic<std::uint64_t> without_guard_page_{0};
  std::atomic<std::uint64_t> unguarded_{0};
};

}  // namespace gpuharness::shake
