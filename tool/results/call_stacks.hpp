#pragma once

#include <unordered_map>

#include "common/journal/scope.hpp"
#include "common/os/stack.hpp"

namespace gpuharness::results {

/// Gives the host stacks that one test process recorded for its CUDA calls, with source lines.
/// Finding those lines means running addr2line, so each stack is resolved only once.
class CallStacks {
 public:
  /// Gives an empty stack if none was recorded for the call.
  const os::Stack& of(std::uint32_t correlation, const journal::Scope& scope,
                      const journal::Names& names);

 private:
  /// Resolves all new stacks of a scope together, which is far faster than one by one.
  void resolve_all(const journal::Scope& scope, const journal::Names& names);

  std::unordered_map<journal::TextId, os::Stack> resolved_;
};

}  // namespace gpuharness::results
