#pragma once

#include <unordered_map>

#include "common/journal/scope.hpp"
#include "common/os/stack.hpp"

namespace gpuharness::results {

/// A process's recorded stacks with their source lines, each looked up once.
class CallStacks {
 public:
  /// Looks up those of the whole scope together, which is far faster than one by one.
  void prepare(const journal::Scope& scope, const journal::Names& names);

  /// Empty if none was recorded for that call.
  const os::Stack& of(std::uint32_t correlation, const journal::Scope& scope,
                      const journal::Names& names);

 private:
  std::unordered_map<journal::TextId, os::Stack> known_;
};

}  // namespace gpuharness::results
