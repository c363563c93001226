#pragma once

#include "harness/intercept/process_state.hpp"

namespace gpuharness::debughooks {

/// Waits for the device on behalf of a hook that is handling a launch.
class LaunchWait {
 public:
  LaunchWait(intercept::ProcessState& process, os::Seconds limit)
      : process_(process), limit_(limit) {}

  /// Waits until the launch's context is idle, or until the limit. While a graph is being captured
  /// it waits only for the launch's stream. Returns the driver's result, or nothing at the limit.
  std::optional<CUresult> result_within_limit(const intercept::LaunchCall& launch) const;

  /// Waits likewise, and gives success at the limit.
  CUresult until_idle(const intercept::LaunchCall& launch) const {
    return result_within_limit(launch).value_or(CUDA_SUCCESS);
  }

  /// Waits likewise, and returns whether the device has faulted. The fault is recorded with
  /// `guilty_launch`, which is 0 if it is not known which launch caused it.
  bool finds_fault(const intercept::LaunchCall& launch, std::uint64_t guilty_launch) const {
    return process_.faults.check(until_idle(launch), guilty_launch);
  }

  os::Seconds limit() const { return limit_; }

 private:
  intercept::ProcessState& process_;
  os::Seconds limit_;
};

}  // namespace gpuharness::debughooks
