#include "debughooks/launch_stop.hpp"

#include <unistd.h>

#include <cstdio>

#include "debughooks/breakpoint_markers.hpp"
#include "debughooks/ide_wait.hpp"
#include "harness/intercept/kernel_info.hpp"

namespace gpuharness::debughooks {

CUresult LaunchStop::launch(const intercept::LaunchCall& call, intercept::Next next) {
  if (!is_chosen(call)) {
    if (stopping_) const std::lock_guard wait_until_the_stop_is_over(stop_mutex_);
    return next();
  }
  const std::lock_guard lock(stop_mutex_);
  stopping_ = true;
  // The debugger stops in whichever kernel starts next, so none may still be queued. After a fault
  // no kernel will start at all, and the tool finds the guilty one in a replay.
  bool has_debugger = false;
  if (!wait_.finds_fault(call, 0)) {
    std::fflush(nullptr);
    has_debugger = get_debugger(call);
  }
  gpuharness_before_launch();
  const CUresult result = next();
  if (has_debugger && result == CUDA_SUCCESS) wait_.until_idle(call);
  gpuharness_after_launch();
  stopping_ = false;
  return result;
}

void StopAtLaunch::begin_case(const std::string& /*name*/, bool is_replay_target) {
  in_target_ = is_replay_target;
}

void StopAtLaunch::end_case() {
  in_target_ = false;
  gpuharness_case_ended();
}

bool StopAtLaunch::is_chosen(const intercept::LaunchCall& call) {
  return in_target_ && call.number == request_.launch;
}

bool StopAtLaunch::get_debugger(const intercept::LaunchCall& /*call*/) {
  // If no IDE attaches, the replay has lost its only purpose.
  if (request_.for_ide && !wait_for_ide(request_.description, wait_.limit())) _exit(1);
  return true;
}

void StopAfterFailure::begin_case(const std::string& name, bool /*is_replay_target*/) {
  const std::lock_guard lock(stop_mutex_);
  case_name_ = name;
  may_arm_ = true;
}

void StopAfterFailure::end_case() {
  may_arm_ = false;
  armed_ = false;
  gpuharness_case_ended();
}

void StopAfterFailure::arm(const std::string& cause) {
  if (!may_arm_.exchange(false)) return;
  const std::lock_guard lock(stop_mutex_);
  cause_ = cause;
  armed_ = true;
}

/// The plain load comes first so that launches in a passing case do not contend for a cache line.
bool StopAfterFailure::is_chosen(const intercept::LaunchCall& /*call*/) {
  return armed_ && armed_.exchange(false);
}

bool StopAfterFailure::get_debugger(const intercept::LaunchCall& call) {
  const std::string description = "launch " + std::to_string(call.number) + " of " + case_name_ +
                                  ", " + os::shorten(intercept::kernel_name(call), 200) +
                                  ": the first launch after " + cause_;
  if (!for_ide_) return supervisor_.request_stop(description);
  supervisor_.send(protocol::Paused{});
  return wait_for_ide(description, wait_.limit());
}

}  // namespace gpuharness::debughooks
