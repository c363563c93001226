#include "tool/results/call_stacks.hpp"

namespace gpuharness::results {

const os::Stack& CallStacks::of(std::uint32_t correlation, const journal::Scope& scope,
                                const journal::Names& names) {
  static const os::Stack no_stack;
  const auto recorded = scope.stacks.find(correlation);
  if (recorded == scope.stacks.end()) return no_stack;
  if (!resolved_.contains(recorded->second)) {
    std::set<journal::TextId> all_of_scope;
    for (const auto& [call, id] : scope.stacks) all_of_scope.insert(id);
    resolve(all_of_scope, names);
  }
  return resolved(recorded->second);
}

void CallStacks::resolve(const std::set<journal::TextId>& ids, const journal::Names& names) {
  std::vector<journal::TextId> new_ids;
  std::vector<os::Stack> stacks;
  for (const journal::TextId id : ids) {
    if (resolved_.contains(id)) continue;
    new_ids.push_back(id);
    stacks.push_back(os::parse_stack(names.text(id)));
  }
  stacks = source_lines_.added_to(stacks);
  for (std::size_t i = 0; i < new_ids.size(); ++i) resolved_[new_ids[i]] = std::move(stacks[i]);
}

void place_at_caller(analysis::Finding& finding, const os::Stack& stack, const Result& result) {
  const os::Frame* caller = os::caller_in(stack);
  const bool has_line = caller != nullptr && caller->line != 0;
  finding.file = has_line ? caller->file : result.file;
  finding.line = has_line ? caller->line : result.line;
}

}  // namespace gpuharness::results
