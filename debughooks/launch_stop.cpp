#include "debughooks/launch_stop.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "common/os/helper_thread.hpp"
#include "debughooks/breakpoint_markers.hpp"
#include "debughooks/heartbeat.hpp"
#include "debughooks/ide_wait.hpp"
#include "debughooks/launch_arguments.hpp"
#include "harness/intercept/kernel_info.hpp"

namespace gpuharness::debughooks {
namespace {

/// Counting steps leaves out the time for which cuda-gdb has stopped the process.
void beat_for(os::Seconds duration) {
  Heartbeat heartbeat;
  for (std::int64_t steps = 1; steps * Heartbeat::step < duration; ++steps) {
    const os::Stopwatch sleep;
    std::this_thread::sleep_for(Heartbeat::step);
    if (heartbeat.is_due_after(sleep.elapsed())) gpuharness_heartbeat();
  }
}

}  // namespace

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

void save_arguments(const std::string& file, const intercept::LaunchCall& call,
                    intercept::AllocationTracker& allocations) {
  if (file.empty()) return;
  // The stop is worth having even if the file cannot be written.
  const os::Fd output(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (output) os::say(output.get(), describe_arguments(call, allocations.live()));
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

bool StopAtLaunch::get_debugger(const intercept::LaunchCall& call) {
  save_arguments(request_.arguments_file, call, allocations_);
  if (const os::Seconds seek(request_.seek_seconds); seek.count() > 0) {
    os::start_helper_thread([seek] { beat_for(seek); });
  }
  if (!request_.for_ide) return true;
  const std::string arguments = describe_arguments(call, allocations_.live());
  // If no IDE attaches, the replay has lost its only purpose.
  if (!wait_for_ide(request_.description + "\n" + arguments, wait_.limit())) _exit(1);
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

void StopAfterFailure::arm(const std::string& cause, bool is_break_request) {
  if (!may_arm_.exchange(false)) return;
  const std::lock_guard lock(stop_mutex_);
  cause_ = cause;
  armed_by_request_ = is_break_request;
  armed_ = true;
}

void StopAfterFailure::note_fatal_failure() {
  may_arm_ = false;
  if (!armed_by_request_) armed_ = false;
}

/// The plain load comes first so that launches in a passing case do not contend for a cache line.
bool StopAfterFailure::is_chosen(const intercept::LaunchCall& call) {
  return armed_ && !settings_.is_helper_kernel(intercept::kernel_name(call)) &&
         armed_.exchange(false);
}

bool StopAfterFailure::get_debugger(const intercept::LaunchCall& call) {
  const protocol::StopRequest stop{.launch = call.number,
                                   .case_name = case_name_,
                                   .kernel = intercept::kernel_name(call),
                                   .why = "the first launch after " + cause_,
                                   .arguments = describe_arguments(call, allocations_.live())};
  if (settings_.debug != settings::Debug::wait) return supervisor_.request_stop(stop);
  supervisor_.send(protocol::Paused{});
  const std::string description =
      protocol::describe_stop(stop.launch, stop.case_name, os::shorten(stop.kernel, 200), stop.why);
  return wait_for_ide(description + "\n" + stop.arguments, wait_.limit());
}

}  // namespace gpuharness::debughooks
