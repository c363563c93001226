#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "common/protocol/passes.hpp"
#include "debughooks/launch_wait.hpp"
#include "debughooks/supervisor_link.hpp"
#include "harness/intercept/allocation_tracker.hpp"

namespace gpuharness::debughooks {

/// Holds back the one launch that a debugger is to stop in, until the debugger is ready for it. The
/// launch is picked out here, inside the process, because a debugger takes many milliseconds over
/// each launch that it has to skip.
class LaunchStop : public intercept::Interceptor {
 public:
  LaunchStop(const LaunchWait& wait, intercept::AllocationTracker& allocations)
      : Interceptor(intercept::launch_calls), wait_(wait), allocations_(allocations) {}

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) final;

 protected:
  virtual bool is_chosen(const intercept::LaunchCall& call) = 0;

  /// Returns true once a debugger is waiting for the next kernel, and false if none will come.
  virtual bool get_debugger(const intercept::LaunchCall& call) = 0;

  LaunchWait wait_;
  intercept::AllocationTracker& allocations_;
  /// It is held throughout a stop, so that the debugger does not catch another thread's kernel.
  std::mutex stop_mutex_;

 private:
  std::atomic<bool> stopping_{false};
};

/// Writes a launch's arguments to `file` for cuda-gdb to show, unless that name is empty.
void save_arguments(const std::string& file, const intercept::LaunchCall& call,
                    intercept::AllocationTracker& allocations);

/// Stops in a given launch of a replayed case.
class StopAtLaunch : public LaunchStop {
 public:
  StopAtLaunch(const LaunchWait& wait, intercept::AllocationTracker& allocations,
               protocol::pass::StopAtLaunch request)
      : LaunchStop(wait, allocations), request_(std::move(request)) {}

  void begin_case(const std::string& name, bool is_replay_target) override;
  void end_case() override;

 private:
  bool is_chosen(const intercept::LaunchCall& call) override;
  bool get_debugger(const intercept::LaunchCall& call) override;

  protocol::pass::StopAtLaunch request_;
  std::atomic<bool> in_target_{false};
};

/// Stops in the first launch after a case's first failure, in the live test process. It passes over
/// helper kernels.
class StopAfterFailure : public LaunchStop {
 public:
  /// As `settings` say, the process waits for an IDE to attach, or asks its supervisor to attach
  /// cuda-gdb.
  StopAfterFailure(const LaunchWait& wait, intercept::AllocationTracker& allocations,
                   SupervisorLink& supervisor, const settings::Settings& settings)
      : LaunchStop(wait, allocations), supervisor_(supervisor), settings_(settings) {}

  /// Chooses the case's next launch, on any thread. Only the first call in a case has an effect.
  /// `cause` completes the sentence "the first launch after ...".
  void arm(const std::string& cause, bool is_break_request);

  /// Chooses no launch in the rest of the case, whose launches now only clean up after a fatal
  /// failure. A break request that came before it stands.
  void note_fatal_failure();

  void begin_case(const std::string& name, bool is_replay_target) override;
  void end_case() override;

 private:
  bool is_chosen(const intercept::LaunchCall& call) override;
  bool get_debugger(const intercept::LaunchCall& call) override;

  SupervisorLink& supervisor_;
  const settings::Settings& settings_;
  std::string case_name_;
  std::string cause_;
  std::atomic<bool> may_arm_{false};
  std::atomic<bool> armed_{false};
  std::atomic<bool> armed_by_request_{false};
};

}  // namespace gpuharness::debughooks
