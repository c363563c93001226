#pragma once

#include <string>
#include <vector>

#include "debughooks/launch_buffers.hpp"
#include "debughooks/stepper.hpp"

namespace gpuharness::debughooks {

/// Steps through a replayed case and compares the memory that each launch can reach before and
/// after it. It records a journal::MemorySnapshot for each launch, from which the tool finds the
/// first NaN and the first launch whose output differs between two replays.
class MemorySnapshots : public Stepper {
 public:
  /// It reads at most `byte_limit` bytes for each launch.
  MemorySnapshots(intercept::ProcessState& process, os::Seconds wait_limit,
                  intercept::AllocationTracker& allocations, std::uint64_t byte_limit)
      : Stepper(process, wait_limit), allocations_(allocations), byte_limit_(byte_limit) {}

 private:
  void before_launch(const intercept::LaunchCall& call) override;
  void after_launch(const intercept::LaunchCall& call) override;

  intercept::AllocationTracker& allocations_;
  std::uint64_t byte_limit_;

  // These describe the launch in progress.
  Blocks blocks_;
  std::vector<LaunchBuffer> buffers_;
  os::Strings contents_before_;
};

}  // namespace gpuharness::debughooks
