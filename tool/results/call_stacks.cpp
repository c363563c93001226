#include "tool/results/call_stacks.hpp"

namespace gpuharness::results {

const os::Stack& CallStacks::of(std::uint32_t correlation, const journal::Scope& scope,
                                const journal::Names& names) {
  static const os::Stack no_stack;
  const auto recorded = scope.stacks.find(correlation);
  if (recorded == scope.stacks.end()) return no_stack;
  if (!resolved_.contains(recorded->second)) resolve_all(scope, names);
  return resolved_.at(recorded->second);
}

void CallStacks::resolve_all(const journal::Scope& scope, const journal::Names& names) {
  std::vector<journal::TextId> ids;
  std::vector<os::Stack> stacks;
  for (const auto& [correlation, id] : scope.stacks) {
    const bool is_new = resolved_.try_emplace(id).second;
    if (!is_new) continue;
    ids.push_back(id);
    stacks.push_back(os::parse_stack(names.text(id)));
  }
  stacks = os::with_source_lines(stacks);
  for (std::size_t i = 0; i < ids.size(); ++i) resolved_[ids[i]] = std::move(stacks[i]);
}

}  // namespace gpuharness::results
