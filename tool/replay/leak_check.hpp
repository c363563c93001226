#pragma once

#include <cstdint>
#include <set>

#include "common/journal/memory_ledger.hpp"

/// Tells a leak from a workspace. A pool or a lazily made workspace allocates only the first time
/// that a case runs, so this pass runs the case twice in a fresh process and looks at the second.
namespace gpuharness::replay {

struct Leak {
  std::uint64_t bytes = 0;
  std::uint64_t allocations = 0;
};

/// What the second execution allocated and nothing ever freed. `released_later` has the addresses
/// that the process freed after that execution.
Leak leak_in(const journal::MemoryLedger& second_execution,
             const std::set<std::uint64_t>& released_later);

}  // namespace gpuharness::replay
