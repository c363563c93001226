#include "debughooks/stepper.hpp"

#include <unistd.h>

#include <cstdio>

namespace gpuharness::debughooks {
namespace {

/// The journal has the fault, and no kernel could run in this process any more.
[[noreturn]] void end_replay_after_fault() {
  std::fflush(nullptr);
  _exit(1);
}

}  // namespace

CUresult Stepper::launch(const intercept::LaunchCall& call, intercept::Next next) {
  if (!in_target_) return next();
  const std::lock_guard lock(one_launch_at_a_time_);
  if (wait_.finds_fault(call, 0)) end_replay_after_fault();
  before_launch(call);
  const CUresult result = next();
  // With CUDA_LAUNCH_BLOCKING=1 the launch reports its own fault.
  if (process_.faults.check(result, call.number) || wait_.finds_fault(call, call.number))
    end_replay_after_fault();
  after_launch(call);
  return result;
}

}  // namespace gpuharness::debughooks
