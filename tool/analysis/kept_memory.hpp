#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "common/journal/scope.hpp"

namespace gpuharness::analysis {

/// An allocation that has outlived the scope that made it.
struct KeptAllocation {
  journal::ScopeId scope = 0;
  std::uint64_t bytes = 0;
  std::uint64_t time = 0;
  std::uint32_t context = 0;
  journal::TextId stack = 0;  ///< The stack of the allocating call, or 0 if none was recorded.
};

using KeptAllocations = std::vector<KeptAllocation>;

/// A number of allocations for each stack of an allocating call.
using CountByStack = std::map<journal::TextId, std::int64_t>;

/// Follows memory from scope to scope through one process. What a case leaves allocated may still
/// be freed by a later case, a tear-down, a static destructor or a device reset.
class KeptMemory {
 public:
  /// Takes every scope of the process in turn, set-up included.
  void follow(const journal::Scope& scope, const journal::Names& names);

  /// What is allocated after the last scope so far. A scope that has nothing left has no entry.
  std::map<journal::ScopeId, KeptAllocations> by_scope() const;

  /// The sizes of the allocations that `scope` left behind and a later scope freed.
  std::set<std::uint64_t> sizes_freed_later(journal::ScopeId scope) const;

  /// How many allocations of each call `scope` left behind and a later scope freed.
  CountByStack calls_freed_later(journal::ScopeId scope) const;

  /// Whether `address` lies in memory that is allocated after the last scope so far.
  bool holds(std::uint64_t address) const;

 private:
  void release(std::uint64_t address);
  void release_ended_contexts();

  std::map<std::uint64_t, KeptAllocation> live_;
  std::map<journal::ScopeId, std::set<std::uint64_t>> sizes_freed_later_;
  std::map<journal::ScopeId, CountByStack> calls_freed_later_;
  std::set<std::uint32_t> ended_contexts_;  ///< Their memory is still in `live_`.
};

}  // namespace gpuharness::analysis
