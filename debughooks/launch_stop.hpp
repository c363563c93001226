#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "common/protocol/passes.hpp"
#include "debughooks/launch_wait.hpp"
#include "debughooks/supervisor_link.hpp"

namespace gpuharness::debughooks {

/// Holds back the one launch that a debugger is to stop in, until the debugger is ready for it. The
/// launch is picked out here, inside the process, because a debugger takes many milliseconds over
/// each launch that it has to skip.
class LaunchStop : public intercept::Interceptor {
 public:
  explicit LaunchStop(const LaunchWait& wait) : Interceptor(intercept::launch_calls), wait_(wait) {}

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) final;

 protected:
  virtual bool is_chosen(const intercept::LaunchCall& call) = 0;

  /// Returns true once a debugger is waiting for the next kernel, and false if none will come.
  virtual bool get_debugger(const intercept::LaunchCall& call) = 0;

  LaunchWait wait_;
  /// It is held throughout a stop, so that the debugger does not catch another thread's kernel.
  std::mutex stop_mutex_;

 private:
  std::atomic<bool> stopping_{false};
};

/// Stops in a given launch of a replayed case.
class StopAtLaunch : public LaunchStop {
 public:
  StopAtLaunch(const LaunchWait& wait, protocol::pass::StopAtLaunch request)
      : LaunchStop(wait), request_(std::move(request)) {}

  void begin_case(const std::string& name, bool is_replay_target) override;
  void end_case() override;

 private:
  bool is_chosen(const intercept::LaunchCall& call) override;
  bool get_debugger(const intercept::LaunchCall& call) override;

  protocol::pass::StopAtLaunch request_;
  std::atomic<bool> in_target_{false};
};

/// Stops in the first launch after a case's first failure, in the live test process.
class StopAfterFailure : public LaunchStop {
 public:
  /// With `for_ide` the process waits for an IDE to attach. Otherwise it asks its supervisor to
  /// attach cuda-gdb.
  StopAfterFailure(const LaunchWait& wait, SupervisorLink& supervisor, bool for_ide)
      : LaunchStop(wait), supervisor_(supervisor), for_ide_(for_ide) {}

  /// Chooses the case's next launch, on any thread. Only the first call in a case has an effect.
  /// `cause` completes the sentence "the first launch after ...".
  void arm(const std::string& cause);

  void begin_case(const std::string& name, bool is_replay_target) override;
  void end_case() override;

 private:
  bool is_chosen(const intercept::LaunchCall& call) override;
  bool get_debugger(const intercept::LaunchCall& call) override;

  SupervisorLink& supervisor_;
  bool for_ide_;
  std::string case_name_;
  std::string cause_;
  std::atomic<bool> may_arm_{false};
  std::atomic<bool> armed_{false};
};

}  // namespace gpuharness::debughooks
