#pragma once

#include <set>
#include <unordered_map>

#include "common/journal/scope.hpp"
#include "common/os/stack.hpp"
#include "tool/results/result.hpp"

namespace gpuharness::results {

/// Gives the host stacks that one test process recorded for its CUDA calls, with source lines.
/// Finding those lines means running addr2line, so each stack is resolved only once.
class CallStacks {
 public:
  /// Gives an empty stack if none was recorded for the call.
  const os::Stack& of(std::uint32_t correlation, const journal::Scope& scope,
                      const journal::Names& names);

  /// Resolves the stacks with these texts together, which is far faster than one by one.
  void resolve(const std::set<journal::TextId>& ids, const journal::Names& names);

  /// Gives a stack that resolve() has been asked for.
  const os::Stack& resolved(journal::TextId id) const { return resolved_.at(id); }

 private:
  os::SourceLines source_lines_;
  std::unordered_map<journal::TextId, os::Stack> resolved_;
};

/// Places a finding at the user's call in `stack`. Without such a call, or without debug
/// information, the finding is placed at the case of `result`.
void place_at_caller(analysis::Finding& finding, const os::Stack& stack, const Result& result);

}  // namespace gpuharness::results
