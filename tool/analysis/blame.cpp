#include "tool/analysis/blame.hpp"

#include <algorithm>
#include <set>

#include "common/os/library_code.hpp"

namespace gpuharness::analysis {
namespace {

void add_candidate(Fault& fault, std::string name) {
  constexpr std::size_t most_candidates = 8;
  auto& candidates = fault.candidates;
  const bool is_listed = std::find(candidates.begin(), candidates.end(), name) != candidates.end();
  if (!is_listed && candidates.size() < most_candidates) candidates.push_back(std::move(name));
}

/// Gives the time at which the last successful wait for the whole device began. Every kernel that
/// was launched before it has finished without a fault.
std::uint64_t last_device_wait(const journal::Scope& scope, const journal::Names& names) {
  std::uint64_t time = 0;
  for (const auto& call : scope.calls) {
    const std::string& name = names.text(call.name);
    const bool waits_for_device =
        name == "cudaDeviceSynchronize" || name.starts_with("cuCtxSynchronize");
    if (waits_for_device && call.end != 0 && call.result == 0) time = std::max(time, call.start);
  }
  return time;
}

void suspect_launches_since_wait(const journal::Scope& scope, const journal::Names& names,
                                 Fault& fault) {
  const std::uint64_t wait_time = last_device_wait(scope, names);
  const auto add_newest_first = [&](const auto& launches) {
    for (auto launch = launches.rbegin(); launch != launches.rend(); ++launch) {
      if (launch->time >= wait_time && !scope.refused.contains(launch->number)) {
        add_candidate(fault, names.kernel(*launch));
      }
    }
  };
  // A long case keeps only its newest launches and its first ones.
  add_newest_first(scope.last_launches);
  add_newest_first(scope.launches);
}

/// Only the oldest unfinished work of a stream can be running. The oldest such kernel is blamed.
/// The work at the head of the other streams is only listed, since it may be waiting for that one.
void blame_unfinished_work(const journal::Scope& scope, const journal::Names& names, Fault& fault) {
  std::vector<journal::DeviceWork> oldest_first = scope.unfinished;
  std::stable_sort(oldest_first.begin(), oldest_first.end(),
                   [](const auto& a, const auto& b) { return a.correlation < b.correlation; });
  std::set<std::uint32_t> seen_streams;
  for (const auto& work : oldest_first) {
    if (!seen_streams.insert(work.stream).second) continue;
    if (work.kind != journal::WorkKind::kernel) {
      add_candidate(fault, names.text(work.name));
    } else if (!fault.kernel.empty()) {
      add_candidate(fault, names.kernel(work.name));
    } else {
      fault.kernel = names.kernel(work.name);
      fault.stream = work.stream;
      fault.launch = scope.launch_number(work.correlation);
    }
  }
}

bool is_known_idle(const journal::Scope& scope, bool has_device_records) {
  const bool capture_unavailable = std::any_of(
      scope.notices.begin(), scope.notices.end(),
      [](const auto& notice) { return notice.kind == journal::NoticeKind::unavailable; });
  if (capture_unavailable) return false;
  return scope.tally.launches == 0 || (has_device_records && scope.tally.untimed == 0);
}

/// Names a CUDA call that never returned, preferring one on the case's own thread.
std::string unreturned_call(const journal::Scope& scope, const journal::Names& names) {
  std::string name;
  for (const auto& call : scope.failed_or_open_calls) {
    if (call.end != 0) continue;
    if (name.empty() || call.thread == scope.begin->thread) name = names.text(call.name);
  }
  return name;
}

bool is_library_code(const os::Frame& frame, const std::string& program) {
  const bool in_library = frame.object != program && os::is_library_object(frame.object);
  return in_library || os::is_in_harness(frame) || os::is_library_function(frame);
}

std::string name_of_callee(const os::Frame& frame) {
  return os::is_in_harness(frame) ? "a call into libgpuharness" : frame.function;
}

/// Adds the user's own frames. Unless a CUDA call is already known to be stuck, the host call is
/// the library function that the innermost of those frames called. Frames of the harness prove no
/// wait for the device, because the program's CUDA calls pass through the harness too.
void add_host_stack(const HungHost& host, const std::string& program, Fault& fault) {
  constexpr std::size_t most_frames = 16;
  const os::Stack& stack = host.stack;
  const auto caller = std::find_if(stack.begin(), stack.end(), [&](const auto& frame) {
    return !is_library_code(frame, program);
  });
  const bool may_wait_for_work = host.waits_for_device && !fault.gpu_idle;
  if (may_wait_for_work && std::any_of(stack.begin(), caller, os::is_in_harness)) {
    if (fault.host_call.empty()) {
      fault.host_call = "gpuharness's wait for the work that was left running";
    }
    return;
  }
  if (caller == stack.end()) return;
  if (fault.host_call.empty()) {
    fault.host_call =
        caller == stack.begin() ? "the program's own code" : name_of_callee(*(caller - 1));
  }
  for (auto frame = caller; frame != stack.end(); ++frame) {
    if (os::is_test_runner(*frame) || fault.host_stack.size() == most_frames) break;
    fault.host_stack.push_back(frame->describe());
  }
  if (fault.gpu_idle) {
    fault.file = caller->file;
    fault.line = caller->line;
  }
}

}  // namespace

Fault blame_fault(const journal::Scope& scope, const journal::Names& names) {
  Fault fault{.error = names.text(scope.fault->error)};
  suspect_launches_since_wait(scope, names, fault);
  // With CUDA_LAUNCH_BLOCKING the faulting launch returns the error itself, so it looks refused.
  if (fault.candidates.empty()) {
    for (const auto& launch : scope.last_launches) add_candidate(fault, names.kernel(launch));
  }
  return fault;
}

Fault blame_hang(const journal::Scope& scope, const journal::Names& names, bool has_device_records,
                 const HungHost& host, const std::string& program) {
  Fault fault{.error = hang_error,
              .host_call = unreturned_call(scope, names),
              .gpu_idle = is_known_idle(scope, has_device_records)};
  if (has_device_records) {
    blame_unfinished_work(scope, names, fault);
    for (const journal::ChildScope& child : scope.children) {
      const bool had_kernel = !fault.kernel.empty();
      blame_unfinished_work(child.records, names, fault);
      if (!had_kernel && !fault.kernel.empty()) fault.process = child.title;
    }
  } else {
    suspect_launches_since_wait(scope, names, fault);
  }
  add_host_stack(host, program, fault);
  return fault;
}

}  // namespace gpuharness::analysis
