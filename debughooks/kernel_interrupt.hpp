#pragma once

#include <atomic>

#include "common/protocol/passes.hpp"
#include "debughooks/launch_wait.hpp"
#include "harness/intercept/allocation_tracker.hpp"

namespace gpuharness::debughooks {

/// Sends the process SIGINT some time after a given launch of a replayed case. cuda-gdb then stops
/// and moves its focus to whichever kernel is still running, which shows where a hung kernel spins.
class KernelInterrupt : public intercept::Interceptor {
 public:
  KernelInterrupt(const LaunchWait& wait, intercept::AllocationTracker& allocations,
                  protocol::pass::InterruptKernel request)
      : Interceptor(intercept::launch_calls),
        wait_(wait),
        allocations_(allocations),
        request_(std::move(request)) {}

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override;

  void begin_case(const std::string& /*name*/, bool is_replay_target) override {
    in_target_ = is_replay_target;
  }
  void end_case() override { in_target_ = false; }

 private:
  LaunchWait wait_;
  intercept::AllocationTracker& allocations_;
  protocol::pass::InterruptKernel request_;
  std::atomic<bool> in_target_{false};
};

}  // namespace gpuharness::debughooks
