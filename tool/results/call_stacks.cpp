#include "tool/results/call_stacks.hpp"

namespace gpuharness::results {

void CallStacks::prepare(const journal::Scope& scope, const journal::Names& names) {
  std::vector<journal::TextId> ids;
  std::vector<os::Stack> stacks;
  for (const auto& [correlation, id] : scope.stacks) {
    if (!known_.try_emplace(id).second) continue;
    ids.push_back(id);
    stacks.push_back(os::parse_stack(names.text(id)));
  }
  stacks = os::with_source_lines(stacks);
  for (std::size_t i = 0; i < ids.size(); ++i) known_[ids[i]] = std::move(stacks[i]);
}

const os::Stack& CallStacks::of(std::uint32_t correlation, const journal::Scope& scope,
                                const journal::Names& names) {
  const auto found = scope.stacks.find(correlation);
  if (found == scope.stacks.end()) return known_[0];
  if (!known_.contains(found->second)) prepare(scope, names);
  return known_[found->second];
}

}  // namespace gpuharness::results
