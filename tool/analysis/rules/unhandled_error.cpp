// The rule `unhandled-error`: a case leaves an error of the CUDA runtime for later code to find.

#include <map>
#include <set>

#include "tool/analysis/rule_check.hpp"

namespace gpuharness::analysis {
namespace {

/// The tool cannot ask the CUDA runtime for these names, since programs often link it statically.
std::string runtime_error_name(int code) {
  static const std::map<int, const char*> common_errors{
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
  const auto found = common_errors.find(code);
  return found != common_errors.end() ? found->second : "error " + std::to_string(code);
}

/// The runtime keeps each thread's last error until cudaGetLastError() collects it. This gives, by
/// thread, the call whose error is still kept at the end of the case.
std::map<std::uint32_t, journal::Call> uncollected_errors(const journal::Scope& scope,
                                                          const journal::Names& names) {
  std::map<std::uint32_t, journal::Call> by_thread;
  for (const auto& call : scope.failed_or_open_calls) {
    const std::string& name = names.text(call.name);
    if (call.is_driver != 0 || call.end == 0 || name == "cudaPeekAtLastError") continue;
    if (name == "cudaGetLastError") {
      by_thread.erase(call.thread);
    } else {
      by_thread[call.thread] = call;
    }
  }
  return by_thread;
}

Findings find_unhandled_errors(const journal::Scope& scope, const journal::Names& names) {
  Findings findings;
  std::set<std::pair<journal::TextId, int>> reported;
  for (const auto& [thread, call] : uncollected_errors(scope, names)) {
    const std::string& name = names.text(call.name);
    // An error on a worker thread cannot reach a later case, and the caller saw the return value.
    // A launch is the exception, because <<<...>>> returns nothing.
    if (thread != scope.begin->thread && !name.starts_with("cudaLaunchKernel")) continue;
    if (!reported.emplace(call.name, call.result).second)
      continue;  // Many threads may do the same.
    findings.push_back({.rule = "unhandled-error",
                        .message = name + " failed with " + runtime_error_name(call.result) +
                                   " and the error was left for later code to find; check it "
                                   "with cudaGetLastError()",
                        .correlation = call.correlation});
  }
  return findings;
}

const RegisterCheck unhandled_error_check({.order = 30,
                                           .rules = {"unhandled-error"},
                                           .find = find_unhandled_errors});

}  // namespace
}  // namespace gpuharness::analysis
