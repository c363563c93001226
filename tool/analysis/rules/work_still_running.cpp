// The rule `work-still-running`: a test ends before one of its kernels does.

#include <algorithm>

#include "tool/analysis/rule_check.hpp"

namespace gpuharness::analysis {
namespace {

Findings find_running_work(const journal::Scope& scope, const journal::Names& names) {
  if (!scope.is(journal::ScopeKind::test) || scope.end->host_ns == 0) return {};

  // CUPTI maps device times onto the host's clock, and this allows for the error of that mapping.
  constexpr std::uint64_t clock_slack_ns = 100'000;
  const std::uint64_t deadline = scope.begin->time + scope.end->host_ns + clock_slack_ns;
  const auto is_late_kernel = [&](const journal::DeviceWork& work) {
    return work.kind == journal::WorkKind::kernel && (!work.timed() || work.end > deadline);
  };
  if (!scope.last_kernel || !is_late_kernel(*scope.last_kernel)) return {};

  // The list of work may have been cut off before the first late kernel.
  const auto first = std::find_if(scope.work.begin(), scope.work.end(), is_late_kernel);
  const journal::DeviceWork& kernel = first != scope.work.end() ? *first : *scope.last_kernel;
  return {finding_at(kernel, scope, names, "work-still-running",
                     "it was still running when the case ended, so nothing checked it; "
                     "wait for its stream before the end")};
}

const RegisterCheck work_still_running_check({.order = 40,
                                              .rules = {"work-still-running"},
                                              .find = find_running_work});

}  // namespace
}  // namespace gpuharness::analysis
