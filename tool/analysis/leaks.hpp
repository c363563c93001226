#pragma once

#include <cstdint>

#include "tool/analysis/findings.hpp"
#include "tool/analysis/kept_memory.hpp"

/// The rule `leak`. One run of a process shows which memory was never freed. Whether that is a leak
/// or a workspace that is made once shows only when the case runs twice.
namespace gpuharness::analysis {

constexpr const char* leak_rule = "leak";

/// Whether the scope is a passing test that ends with memory of its own still allocated.
bool may_leak(const journal::Scope& scope);

/// Compares what two executions of a case left at the end of one process, and gives those
/// allocations of the second that repeat one of the first. `second_freed_older` says whether the
/// second execution freed memory that it had not allocated.
KeptAllocations repeated_allocations(const KeptAllocations& first, const KeptAllocations& second,
                                     bool second_freed_older);

/// A call that keeps one buffer and replaces another leaves memory in both executions, and yet
/// leaks nothing. This takes one allocation out of `repeated` for each of that call's which was
/// freed after the first execution and not likewise after the second.
KeptAllocations without_replacements(KeptAllocations repeated, CountByStack freed_after_first,
                                     const CountByStack& freed_after_second);

std::uint64_t total_bytes(const KeptAllocations& allocations);

/// The finding has no place yet. If it is `confirmed`, `allocations` are those that each execution
/// repeats. Otherwise they are those that the process never freed.
Finding leak_finding(const KeptAllocations& allocations, bool confirmed);

}  // namespace gpuharness::analysis
