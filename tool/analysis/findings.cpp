#include "tool/analysis/findings.hpp"

#include <map>

#include "common/os/stack.hpp"
#include "tool/analysis/advice.hpp"

namespace gpuharness::analysis {
namespace {

/// The runtime is linked statically as often as not, so it cannot be asked for these.
std::string runtime_error_name(int code) {
  static const std::map<int, const char*> common{
      {1, "cudaErrorInvalidValue"},
      {2, "cudaErrorMemoryAllocation"},
      {9, "cudaErrorInvalidConfiguration"},
      {21, "cudaErrorInvalidMemcpyDirection"},
      {98, "cudaErrorInvalidDeviceFunction"},
      {101, "cudaErrorInvalidDevice"},
      {209, "cudaErrorNoKernelImageForDevice"},
      {400, "cudaErrorInvalidResourceHandle"},
      {701, "cudaErrorLaunchOutOfResources"},
      {900, "cudaErrorStreamCaptureUnsupported"},
      {901, "cudaErrorStreamCaptureInvalidated"},
  };
  const auto found = common.find(code);
  return found != common.end() ? found->second : "error " + std::to_string(code);
}

void find_launch_only_timing(const journal::Scope& scope, const journal::Names& names,
                             Findings& findings) {
  const auto busy_ns = scope.tally.busy.total();
  const bool manual = names.text(scope.begin->name).find("/manual_time") != std::string::npos;
  if (manual || scope.end->iterations == 0 || scope.end->host_ns >= busy_ns / 5 * 4) return;
  findings.push_back({"launch-only-timing",
                      "the loop does not wait for the GPU, so its host time covers only the "
                      "launches; read gpu_time, or synchronise in the loop"});
}

void add_process_findings(const journal::Scope& scope, const journal::Names& names,
                          Findings& findings) {
  for (const auto& notice : scope.notices) {
    const std::string& text = names.text(notice.text);
    const auto colon = text.find(": ");
    if (notice.kind != journal::NoticeKind::finding || colon == std::string::npos) continue;
    findings.push_back({text.substr(0, colon), text.substr(colon + 2)});
  }
}

void find_unhandled_errors(const journal::Scope& scope, const journal::Names& names,
                           Findings& findings) {
  // The runtime keeps each thread's last error until cudaGetLastError takes it.
  std::map<std::uint32_t, journal::Call> pending;
  for (const auto& call : scope.failed_or_open_calls) {
    const std::string& name = names.text(call.name);
    if (call.is_driver != 0 || call.end == 0 || name == "cudaPeekAtLastError") continue;
    pending[call.thread] = call;
    if (name == "cudaGetLastError") pending.erase(call.thread);
  }
  for (const auto& [thread, call] : pending) {
    const std::string& name = names.text(call.name);
    // Another thread's error troubles nobody, unless it is that of a launch, which has no result.
    if (thread != scope.begin->thread && !name.starts_with("cudaLaunchKernel")) continue;
    findings.push_back({.rule = "unhandled-error",
                        .message = name + " failed with " + runtime_error_name(call.result) +
                                   " and the error was left for later code to find; check it "
                                   "with cudaGetLastError()",
                        .correlation = call.correlation});
  }
}

void find_running_work(const journal::Scope& scope, const journal::Names& names,
                       Findings& findings) {
  constexpr std::uint64_t clock_slack_ns = 100'000;  // Device times are mapped onto the host's.
  if (!scope.is(journal::ScopeKind::test) || scope.end->host_ns == 0) return;
  const auto ended = scope.begin->time + scope.end->host_ns + clock_slack_ns;
  const auto is_late = [&](const journal::DeviceWork& work) {
    return work.kind == journal::WorkKind::kernel && (!work.timed() || work.end > ended);
  };
  if (!scope.last_kernel || !is_late(*scope.last_kernel)) return;
  const auto first = std::find_if(scope.work.begin(), scope.work.end(), is_late);
  findings.push_back(finding_at(first != scope.work.end() ? *first : *scope.last_kernel, scope,
                                names, "work-still-running",
                                "it was still running when the case ended, so nothing checked it; "
                                "wait for its stream before the end"));
}

bool inside_nvidia_library(const std::string& stack) {
  for (const auto& frame : os::parse_stack(stack)) {
    const std::string file = os::Path(frame.object).filename();
    for (const auto* library : {"libcublas", "libcudnn", "libcufft", "libcurand", "libcusolver",
                                "libcusparse", "libcutensor", "libnccl", "libnpp"}) {
      if (file.starts_with(library)) return true;
    }
  }
  return false;
}

bool ran_to_its_end(const journal::Scope& scope) {
  return !scope.fault && scope.end && scope.end->status != journal::Status::skipped;
}

}  // namespace

Findings find_problems(const journal::Scope& scope, const journal::Names& names) {
  Findings findings;
  if (!ran_to_its_end(scope)) return findings;
  add_process_findings(scope, names, findings);
  find_launch_only_timing(scope, names, findings);
  find_unhandled_errors(scope, names, findings);
  find_running_work(scope, names, findings);
  add_advice(scope, names, findings);
  return findings;
}

std::optional<Finding> suspect_leak(const journal::Scope& scope, const journal::Names& names) {
  // A failed assertion skips the clean-up after it.
  if (!scope.is(journal::ScopeKind::test) || !ran_to_its_end(scope) || scope.needs_attention())
    return std::nullopt;
  Finding leak{"leak"};
  std::uint64_t latest = 0;
  for (const auto& [address, allocation] : scope.memory.live()) {
    const auto stack = scope.stacks.find(allocation.correlation);
    if (stack != scope.stacks.end() && inside_nvidia_library(names.text(stack->second))) continue;
    leak.bytes += allocation.bytes;
    // Workspaces come first, so the latest is the likeliest to be the leak.
    if (allocation.time >= latest) leak.correlation = allocation.correlation;
    latest = std::max(latest, allocation.time);
  }
  return leak.bytes > 0 ? std::optional(leak) : std::nullopt;
}

std::string leak_message(std::uint64_t bytes, std::uint64_t allocations) {
  return "each run of the case leaves " + std::to_string(bytes) + " bytes in " +
         os::counted(allocations, "allocation", "allocations") +
         " that nothing frees; free them, or give them an owner";
}

}  // namespace gpuharness::analysis
