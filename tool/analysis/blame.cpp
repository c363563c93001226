#include "tool/analysis/blame.hpp"

#include <algorithm>

namespace gpuharness::analysis {
namespace {

constexpr std::size_t most_candidates = 8;
constexpr std::size_t most_frames = 16;

void add_candidate(Fault& fault, std::string kernel) {
  auto& list = fault.candidates;
  if (list.size() < most_candidates && std::find(list.begin(), list.end(), kernel) == list.end()) {
    list.push_back(std::move(kernel));
  }
}

/// When the last successful wait for the whole device began.
std::uint64_t last_known_idle(const journal::Scope& scope, const journal::Names& names) {
  std::uint64_t time = 0;
  for (const auto& call : scope.calls) {
    const std::string& name = names.text(call.name);
    const bool whole = name == "cudaDeviceSynchronize" || name.starts_with("cuCtxSynchronize");
    if (whole && call.end != 0 && call.result == 0) time = std::max(time, call.start);
  }
  return time;
}

void add_launches_since(std::uint64_t time, const journal::Scope& scope,
                        const journal::Names& names, Fault& fault) {
  const auto add_from = [&](const auto& launches) {
    for (auto launch = launches.rbegin(); launch != launches.rend(); ++launch) {
      if (launch->time >= time && !scope.refused.contains(launch->number)) {
        add_candidate(fault, names.kernel(*launch));
      }
    }
  };
  add_from(scope.last_launches);
  add_from(scope.launches);
}

/// The oldest unfinished work is running; that at the head of other streams may only be waiting.
void name_unfinished(const journal::Scope& scope, const journal::Names& names, Fault& fault) {
  std::vector<const journal::DeviceWork*> unfinished;
  for (const auto& work : scope.unfinished) unfinished.push_back(&work);
  std::stable_sort(unfinished.begin(), unfinished.end(),
                   [](auto* a, auto* b) { return a->correlation < b->correlation; });
  std::set<std::uint32_t> streams;
  for (const auto* work : unfinished) {
    if (!streams.insert(work->stream).second) continue;
    const bool is_kernel = work->kind == journal::WorkKind::kernel;
    const std::string name = is_kernel ? names.kernel(work->name) : names.text(work->name);
    if (!fault.kernel.empty() || !is_kernel) {
      add_candidate(fault, name);
      continue;
    }
    fault.kernel = name;
    fault.stream = work->stream;
    fault.launch = scope.launch_number(work->correlation);
  }
}

bool is_library_code(const os::Frame& frame, const std::string& program) {
  if (frame.object != program) return frame.in_system_library();
  const auto name = frame.function.substr(0, frame.function.find('('));
  return name.starts_with("std::") || name.starts_with("__") || name.starts_with("cuda") ||
         name.starts_with("libcudart") || name.find(" std::") != std::string::npos;
}

/// The host call is the last one that the user's own code made.
void name_host_call(const os::Stack& stack, const std::string& program, Fault& fault) {
  const auto own = std::find_if(stack.begin(), stack.end(), [&](const auto& frame) {
    return !is_library_code(frame, program);
  });
  if (own == stack.end()) return;
  if (own->object.find("libgpuharness") != std::string::npos) {
    if (fault.host_call.empty())
      fault.host_call = "gpuharness's wait for the work that was left running";
    return;
  }
  if (fault.host_call.empty()) {
    fault.host_call = own == stack.begin() ? "the program's own code" : (own - 1)->function;
  }
  for (auto frame = own; frame != stack.end() && fault.host_stack.size() < most_frames; ++frame) {
    if (frame->function.find("testing::internal::Handle") != std::string::npos) break;
    fault.host_stack.push_back(frame->describe());
  }
  if (!fault.gpu_idle) return;
  fault.file = own->file;
  fault.line = own->line;
}

}  // namespace

Fault blame_fault(const journal::Scope& scope, const journal::Names& names) {
  Fault fault{names.text(scope.fault->error)};
  add_launches_since(last_known_idle(scope, names), scope, names, fault);
  // With blocking launches the guilty one reports the error itself, and looks refused.
  if (fault.candidates.empty()) {
    for (const auto& launch : scope.last_launches) add_candidate(fault, names.kernel(launch));
  }
  return fault;
}

Fault blame_hang(const journal::Scope& scope, const journal::Names& names, bool timed,
                 const os::Stack& stack, const std::string& program) {
  Fault fault{hang_error};
  const bool blind = std::any_of(
      scope.notices.begin(), scope.notices.end(),
      [](const auto& notice) { return notice.kind == journal::NoticeKind::unavailable; });
  fault.gpu_idle = !blind && (scope.tally.launches == 0 || (timed && scope.tally.untimed == 0));
  if (timed) {
    name_unfinished(scope, names, fault);
  } else {
    add_launches_since(last_known_idle(scope, names), scope, names, fault);
  }
  for (const auto& call : scope.failed_or_open_calls) {
    if (call.end == 0 && (fault.host_call.empty() || call.thread == scope.begin->thread)) {
      fault.host_call = names.text(call.name);
    }
  }
  name_host_call(stack, program, fault);
  return fault;
}

}  // namespace gpuharness::analysis
