#pragma once

#include <atomic>
#include <mutex>

#include "debughooks/launch_wait.hpp"

namespace gpuharness::debughooks {

/// Runs the launches of a replayed case one at a time, with the device idle before and after each.
/// A fault can then only be that of the latest launch. It is recorded as such, and ends the
/// process.
class Stepper : public intercept::Interceptor {
 public:
  Stepper(intercept::ProcessState& process, os::Seconds wait_limit)
      : Interceptor(intercept::launch_calls), process_(process), wait_(process, wait_limit) {}

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) final;

  void begin_case(const std::string& /*name*/, bool is_replay_target) final {
    in_target_ = is_replay_target;
  }
  void end_case() final { in_target_ = false; }

 protected:
  /// A subclass may inspect the device in these two. It is idle and has not faulted.
  virtual void before_launch(const intercept::LaunchCall& /*call*/) {}
  virtual void after_launch(const intercept::LaunchCall& /*call*/) {}

  intercept::ProcessState& process_;

 private:
  LaunchWait wait_;
  std::mutex one_launch_at_a_time_;
  std::atomic<bool> in_target_{false};
};

}  // namespace gpuharness::debughooks
