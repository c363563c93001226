#include "tool/results/leak_suspect.hpp"

#include <algorithm>

#include "common/os/library_code.hpp"

namespace gpuharness::results {
namespace {

using KeptByScope = std::map<journal::ScopeId, analysis::KeptAllocations>;

/// Returns the stacks of the allocations that remain. `stack_of` is called once for each stack.
std::set<journal::TextId> drop_nvidias_own(KeptByScope& kept, const auto& stack_of) {
  std::set<journal::TextId> programs;
  std::set<journal::TextId> nvidias;
  const auto is_nvidias = [&](const analysis::KeptAllocation& allocation) {
    if (!programs.contains(allocation.stack) && !nvidias.contains(allocation.stack)) {
      const os::Stack& stack = stack_of(allocation.stack);
      const bool found = std::any_of(stack.begin(), stack.end(), os::is_in_nvidia_compute_library);
      (found ? nvidias : programs).insert(allocation.stack);
    }
    return nvidias.contains(allocation.stack);
  };
  for (auto& [scope, allocations] : kept) std::erase_if(allocations, is_nvidias);
  std::erase_if(kept, [](const auto& entry) { return entry.second.empty(); });
  return programs;
}

}  // namespace

JudgedScope LeakSuspect::load() const {
  JudgedScope scope{.attempt = {.folder = folder}, .evidence = evidence};
  try {
    scope.attempt.result = read_result(scope.attempt.result_file());
    scope.verdict = judge(evidence);
    scope.saved = true;
  } catch (const std::exception&) {
    // The failure to write it has been reported, and a leak must fail the run all the same.
    scope.attempt.result.ref = ref;
  }
  scope.attempt.result.invocation = *invocation;
  return scope;
}

// A shared library shows in the stack as it was recorded, which saves running addr2line. A static
// one shows only in the names that addr2line adds.
void keep_programs_own(KeptByScope& kept, const journal::Names& names, CallStacks& stacks) {
  const auto recorded = [&](journal::TextId id) { return os::parse_stack(names.text(id)); };
  stacks.resolve(drop_nvidias_own(kept, recorded), names);
  drop_nvidias_own(kept, [&](journal::TextId id) { return stacks.resolved(id); });
}

analysis::Finding placed_leak_finding(const analysis::KeptAllocations& allocations, bool confirmed,
                                      const CallStacks& stacks, const Result& result) {
  // Workspaces tend to be allocated first, so the finding points to the latest allocation.
  const auto latest =
      std::max_element(allocations.begin(), allocations.end(),
                       [](const auto& a, const auto& b) { return a.time < b.time; });
  analysis::Finding finding = analysis::leak_finding(allocations, confirmed);
  place_at_caller(finding, stacks.resolved(latest->stack), result);
  return finding;
}

}  // namespace gpuharness::results
