#pragma once

#include <atomic>
#include <shared_mutex>

#include "common/protocol/capsule_pass.hpp"
#include "debughooks/launch_wait.hpp"
#include "harness/instrument/patcher.hpp"
#include "harness/intercept/allocation_tracker.hpp"

namespace gpuharness::debughooks {

/// Writes one launch of a replayed case as a capsule. It patches nothing, and uses the Sanitizer
/// API only because nothing else says which cubin a loaded module was made from.
class LaunchExtractor final : public intercept::Interceptor, private instrument::Patcher::Listener {
 public:
  /// `wait_limit` is for the work that precedes the launch.
  LaunchExtractor(intercept::ProcessState& process, intercept::AllocationTracker& allocations,
                  os::Seconds wait_limit, protocol::pass::ExtractLaunch request);

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override;

  void begin_case(const std::string& /*name*/, bool is_replay_target) override {
    in_target_ = is_replay_target;
  }
  void end_case() override { in_target_ = false; }

 private:
  struct Extraction;

  const void* data_for_launch(CUcontext /*context*/, CUmodule /*module*/,
                              const char* /*symbol*/) override {
    return nullptr;
  }

  // These two throw std::runtime_error, which says why there is no capsule.
  void read_input(const intercept::LaunchCall& call, Extraction& extraction);
  void read_outcome(const intercept::LaunchCall& call, CUresult launched, Extraction& extraction);

  [[noreturn]] void refuse(const std::string& why) const;

  intercept::ProcessState& process_;
  intercept::AllocationTracker& allocations_;
  os::Seconds wait_limit_;
  protocol::pass::ExtractLaunch request_;
  instrument::Patcher* patcher_ = nullptr;
  std::shared_mutex launching_;  ///< The chosen launch holds it alone.
  std::atomic<bool> in_target_{false};
};

}  // namespace gpuharness::debughooks
