#include "harness/analysis/findings.hpp"

#include <map>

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

void find_launch_only_timing(const trace::Scope& scope, const trace::Names& names,
                             std::vector<Finding>& findings) {
  const auto busy_ns = scope.tally.busy.total();
  const bool manual = names.text(scope.begin->name).find("/manual_time") != std::string::npos;
  if (manual || scope.end->iterations == 0 || scope.end->loop_ns >= busy_ns / 5 * 4) return;
  findings.push_back({"launch-only-timing",
                      "the loop does not wait for the GPU, so its host time covers only the "
                      "launches; read gpu_time, or synchronise in the loop"});
}

void add_process_findings(const trace::Scope& scope, const trace::Names& names,
                          std::vector<Finding>& findings) {
  for (const auto& notice : scope.notices) {
    const std::string& text = names.text(notice.text);
    const auto colon = text.find(": ");
    if (notice.kind != trace::NoticeKind::finding || colon == std::string::npos) continue;
    findings.push_back({text.substr(0, colon), text.substr(colon + 2)});
  }
}

}  // namespace

std::vector<Finding> find_problems(const trace::Scope& scope, const trace::Names& names) {
  // The runtime keeps each thread's last error until cudaGetLastError takes it.
  std::map<std::uint32_t, trace::Call> pending;
  for (const auto& call : scope.troubled_calls) {
    const std::string& name = names.text(call.name);
    if (call.is_driver != 0 || call.end == 0 || name == "cudaPeekAtLastError") continue;
    pending[call.thread] = call;
    if (name == "cudaGetLastError") pending.erase(call.thread);
  }
  std::vector<Finding> findings;
  if (scope.fault || !scope.end || scope.end->status == trace::Status::skipped) return findings;
  add_process_findings(scope, names, findings);
  find_launch_only_timing(scope, names, findings);
  for (const auto& [thread, call] : pending) {
    const std::string& name = names.text(call.name);
    // Another thread's error troubles nobody, unless it is that of a launch, which has no result.
    if (thread != scope.begin->thread && !name.starts_with("cudaLaunchKernel")) continue;
    findings.push_back({.rule = "unhandled-error",
                        .message = name + " failed with " + runtime_error_name(call.result) +
                                   " and the error was left for later code to find; check it "
                                   "with cudaGetLastError()",
                        .file = names.text(scope.begin->file),
                        .line = scope.begin->line});
  }
  return findings;
}

}  // namespace gpuharness::analysis
