#pragma once

#include "common/protocol/shake_passes.hpp"
#include "debughooks/launch_wait.hpp"
#include "harness/instrument/access_watch.hpp"
#include "harness/shake/bounds/extent.hpp"

namespace gpuharness::debughooks {

/// The test process's half of protocol::pass::LocateAccess.
class AccessLocator : public intercept::Interceptor {
 public:
  AccessLocator(intercept::ProcessState& process, os::Seconds wait_limit,
                std::vector<shake::CheckedMemory*> memory, protocol::pass::LocateAccess request);

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override;

  void begin_case(const std::string& /*name*/, bool is_replay_target) override {
    in_target_ = is_replay_target;
  }
  void end_case() override { in_target_ = false; }

 private:
  std::optional<journal::BadAccess> judge(const instrument::LoggedAccess& access);
  void report_and_exit(const intercept::LaunchCall& call,
                       const instrument::AccessWatch::Seen& seen);
  void write(const protocol::AccessReport& report) const;

  intercept::ProcessState& process_;
  LaunchWait wait_;
  std::vector<shake::CheckedMemory*> memory_;
  protocol::pass::LocateAccess request_;
  instrument::AccessWatch* watch_ = nullptr;  ///< It is null if the Sanitizer API is missing.
  std::mutex one_launch_at_a_time_;
  std::atomic<bool> in_target_{false};
};

}  // namespace gpuharness::debughooks
