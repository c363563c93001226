// The rule `idle-gap`: the device waits for the host in the middle of a series of kernels.

#include <algorithm>
#include <unordered_set>

#include "tool/analysis/advice.hpp"
#include "tool/analysis/summary.hpp"

namespace gpuharness::analysis {
namespace {

/// Gives the launches that followed the previous one with no wait, copy or allocation between.
/// After such a call, a pause is the test checking one step or preparing the next.
std::unordered_set<std::uint32_t> launches_within_a_step(const journal::Scope& scope,
                                                         const journal::Names& names) {
  // A slow launch call is loading or compiling its kernel, which is no pause of the program's.
  constexpr std::uint64_t slow_launch_ns = 10'000'000;
  std::unordered_set<std::uint32_t> launches;
  for (const auto& launch : scope.launches) launches.insert(launch.correlation);
  std::unordered_map<std::uint32_t, bool> in_step_by_thread;
  std::unordered_set<std::uint32_t> within_a_step;
  for (const auto& call : scope.calls) {
    const std::string& name = names.text(call.name);
    const bool is_quick = call.end - call.start < slow_launch_ns;
    bool& in_step = in_step_by_thread[call.thread];
    if (launches.contains(call.correlation)) {
      if (std::exchange(in_step, true) && is_quick) within_a_step.insert(call.correlation);
    } else if (!is_quick || is_synchronisation(name) || name.find("Query") != std::string::npos ||
               name.find("Mem") != std::string::npos || name.find("Malloc") != std::string::npos ||
               name.find("Free") != std::string::npos) {
      in_step = false;
    }
  }
  return within_a_step;
}

/// Reports only the longest gap, at the work that ends it.
Findings find_idle_gap(const journal::Scope& scope, const journal::Names& names) {
  constexpr std::uint64_t longest_accepted_ns = 50'000'000;
  if (scope.end->time - scope.begin->time <= longest_accepted_ns) return {};
  const auto timed = timed_work_by_start(scope);
  if (timed.empty()) return {};
  const auto within_a_step = launches_within_a_step(scope, names);

  const journal::DeviceWork* after_gap = nullptr;
  std::uint64_t longest_ns = longest_accepted_ns;
  std::uint64_t busy_until = timed[0]->end;
  for (const journal::DeviceWork* work : timed) {
    if (work->start > busy_until + longest_ns && within_a_step.contains(work->correlation)) {
      longest_ns = work->start - busy_until;
      after_gap = work;
    }
    busy_until = std::max(busy_until, work->end);
  }
  // Overlap can hide no more of the pause than the device has work to do.
  const GpuTime gpu_time(scope);
  if (after_gap == nullptr || !gpu_time.is_worth_advice(std::min(longest_ns, gpu_time.ns())))
    return {};
  return {finding_at(*after_gap, scope, names, "idle-gap",
                     "the device was idle before this launch, although the host had not waited "
                     "for the one before" +
                         gpu_time.comparison(longest_ns) +
                         "; queue it earlier, or overlap the host's work with it")};
}

const RegisterCheck idle_gap_check({.order = 100, .rules = {"idle-gap"}, .find = find_idle_gap});

}  // namespace
}  // namespace gpuharness::analysis
