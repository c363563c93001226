// The rules about a slow call inside a loop of launches: `allocation-in-loop` and `sync-in-loop`.
// The records show no loops, so many launches of one kernel that each follow the call stand for
// one.

#include <algorithm>
#include <map>
#include <utility>

#include "tool/analysis/rule_check.hpp"
#include "tool/analysis/summary.hpp"

namespace gpuharness::analysis {
namespace {

constexpr std::uint64_t fewest_launches_of_a_loop = 16;

using CallFilter = bool (*)(std::string_view call_name);

struct LaunchesAfterCall {
  std::uint64_t count = 0;
  const journal::Call* last_call = nullptr;
};

/// Counts, for each kernel, the launches whose thread made a slow call since its previous launch.
std::map<journal::TextId, LaunchesAfterCall> launches_after(CallFilter is_slow,
                                                            const journal::Scope& scope,
                                                            const journal::Names& names) {
  std::unordered_map<std::uint32_t, journal::TextId> kernel_by_correlation;
  for (const auto& launch : scope.launches) kernel_by_correlation[launch.correlation] = launch.name;

  std::map<std::uint32_t, const journal::Call*> slow_call_by_thread;
  std::map<journal::TextId, LaunchesAfterCall> by_kernel;
  for (const auto& call : scope.calls) {
    const auto launch = kernel_by_correlation.find(call.correlation);
    if (launch == kernel_by_correlation.end()) {
      if (is_slow(names.text(call.name))) slow_call_by_thread[call.thread] = &call;
    } else if (const auto* slow_call = std::exchange(slow_call_by_thread[call.thread], nullptr)) {
      LaunchesAfterCall& launches = by_kernel[launch->second];
      ++launches.count;
      launches.last_call = slow_call;
    }
  }
  return by_kernel;
}

/// Reports only the kernel with the most such launches.
Findings find_call_in_loop(const journal::Scope& scope, const journal::Names& names,
                           CallFilter is_slow, const char* rule, const char* remedy) {
  if (scope.launches.size() < fewest_launches_of_a_loop) return {};
  const auto by_kernel = launches_after(is_slow, scope, names);
  const auto worst = std::max_element(
      by_kernel.begin(), by_kernel.end(),
      [](const auto& a, const auto& b) { return a.second.count < b.second.count; });
  if (worst == by_kernel.end() || worst->second.count < fewest_launches_of_a_loop) return {};

  const auto& [kernel, launches] = *worst;
  return {{.rule = rule,
           .message = names.text(launches.last_call->name) + " comes before " +
                      std::to_string(launches.count) + " launches of one kernel; " + remedy,
           .kernel = names.kernel(kernel),
           .correlation = launches.last_call->correlation}};
}

bool is_blocking_allocation(std::string_view call_name) {
  const bool allocates = call_name.starts_with("cudaMalloc") || call_name.starts_with("cuMemAlloc");
  return allocates && call_name.find("Async") == std::string_view::npos;
}

Findings find_allocation_in_loop(const journal::Scope& scope, const journal::Names& names) {
  return find_call_in_loop(scope, names, is_blocking_allocation, "allocation-in-loop",
                           "allocate once before the loop, or use cudaMallocAsync");
}

Findings find_sync_in_loop(const journal::Scope& scope, const journal::Names& names) {
  // A benchmark has to wait in its loop, or it would time only the launches.
  if (!scope.is(journal::ScopeKind::test)) return {};
  return find_call_in_loop(scope, names, is_synchronisation, "sync-in-loop",
                           "work on one stream is in order anyway, so wait once after the loop");
}

const RegisterCheck allocation_in_loop_check({.order = 80,
                                              .rules = {"allocation-in-loop"},
                                              .find = find_allocation_in_loop});
const RegisterCheck sync_in_loop_check({.order = 90,
                                        .rules = {"sync-in-loop"},
                                        .find = find_sync_in_loop});

}  // namespace
}  // namespace gpuharness::analysis
