#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tool/analysis/leaks.hpp"
#include "tool/results/call_stacks.hpp"
#include "tool/results/judged_scope.hpp"

namespace gpuharness::results {

/// An attempt that left memory allocated to the end of its process. A program may have thousands,
/// so a suspect holds only what is needed to replay the case and to find its saved result again.
struct LeakSuspect {
  os::Path folder;
  protocol::CaseRef ref;
  std::shared_ptr<const protocol::Invocation> invocation;
  std::uint64_t duration_ns = 0;
  Evidence evidence;
  settings::Action action = settings::Action::note;  ///< What the rules say about its leaks.
  /// The sizes of the other memory that the case left behind, which something freed later.
  std::set<std::uint64_t> sizes_freed_later;

  /// Reads the attempt's result back, so that it can be added to. If the result is not on disk, the
  /// scope is not `saved`, and has little more than the case's name.
  JudgedScope load() const;
};

using LeakSuspects = std::vector<LeakSuspect>;

/// Takes out what NVIDIA's libraries allocated for themselves, and resolves the stacks of the rest.
/// Each key is a scope, and loses its entry if nothing is left.
void keep_programs_own(std::map<journal::ScopeId, analysis::KeptAllocations>& kept,
                       const journal::Names& names, CallStacks& stacks);

/// The finding for `allocations`, which must not be empty and must have been through
/// keep_programs_own(). It is placed at one of their calls, or else at the case of `result`.
analysis::Finding placed_leak_finding(const analysis::KeptAllocations& allocations, bool confirmed,
                                      const CallStacks& stacks, const Result& result);

}  // namespace gpuharness::results
