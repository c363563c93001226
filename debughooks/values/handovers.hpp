#pragma once

#include <deque>

#include "debughooks/values/program_memory.hpp"

namespace gpuharness::debughooks {

/// Keeps the newest data that the host has received from the device, up to `byte_limit` bytes. At
/// the failure it adds what the failing thread's stack shows of where that thread was reading.
class Handovers : public StepObserver {
 public:
  Handovers(const ProgramMemory& memory, std::uint64_t byte_limit)
      : memory_(memory), byte_limit_(byte_limit) {}

  void after(const Step& step) override;
  void before_release(std::uint64_t address) override;
  void finish(trace::Report& report) override;

 private:
  void keep(trace::Handover handover);
  void keep_if_shared(std::uint64_t address, const intercept::AllocationTracker::Block& block);

  ProgramMemory memory_;
  std::uint64_t byte_limit_;
  std::deque<trace::Handover> kept_;
  std::uint64_t kept_bytes_ = 0;
  bool lacks_some_ = false;
  std::uint64_t newest_allocation_ = 0;
  /// The last launch, copy or memset, and the newest allocation that it could have written.
  std::uint64_t last_work_ = 0;
  std::uint64_t newest_allocation_at_work_ = 0;
};

}  // namespace gpuharness::debughooks
