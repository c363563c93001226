// The rule `idle-gap`: the device has nothing to do for a long time in the middle of a case.

#include <algorithm>

#include "tool/analysis/rule_check.hpp"

namespace gpuharness::analysis {
namespace {

std::vector<const journal::DeviceWork*> timed_work_by_start(const journal::Scope& scope) {
  std::vector<const journal::DeviceWork*> timed;
  for (const auto& work : scope.work) {
    if (work.timed()) timed.push_back(&work);
  }
  std::sort(timed.begin(), timed.end(), [](auto* a, auto* b) { return a->start < b->start; });
  return timed;
}

/// Reports only the longest gap, at the work that ends it.
Findings find_idle_gap(const journal::Scope& scope, const journal::Names& names) {
  constexpr std::uint64_t longest_accepted_ns = 50'000'000;
  const auto timed = timed_work_by_start(scope);
  if (timed.empty()) return {};

  const journal::DeviceWork* after_gap = nullptr;
  std::uint64_t longest_ns = longest_accepted_ns;
  std::uint64_t busy_until = timed[0]->end;
  for (const journal::DeviceWork* work : timed) {
    if (work->start > busy_until && work->start - busy_until > longest_ns) {
      longest_ns = work->start - busy_until;
      after_gap = work;
    }
    busy_until = std::max(busy_until, work->end);
  }
  if (after_gap == nullptr) return {};
  return {
      finding_at(*after_gap, scope, names, "idle-gap",
                 "the device was idle for " + std::to_string(longest_ns / 1'000'000) +
                     " ms before this work; queue it earlier, or overlap the host's work with it")};
}

const RegisterCheck idle_gap_check({.order = 100, .rules = {"idle-gap"}, .find = find_idle_gap});

}  // namespace
}  // namespace gpuharness::analysis
