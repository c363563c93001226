// The rule `leak`. It needs the records of a whole process and not of one case, so it registers no
// check.

#include <set>

#include "common/os/text.hpp"
#include "tool/analysis/leaks.hpp"

namespace gpuharness::analysis {

bool may_leak(const journal::Scope& scope) {
  // A failed assertion may have skipped the clean-up that follows it.
  return scope.is(journal::ScopeKind::test) && ran_to_its_end(scope) && !scope.needs_attention() &&
         !scope.memory.live().empty();
}

// A workspace is left only by the first execution, and the buffer of a cache that replaces its
// content only by the second. Memory leaks if one call leaves some in both.
KeptAllocations repeated_allocations(const KeptAllocations& first, const KeptAllocations& second,
                                     bool second_freed_older) {
  std::set<journal::TextId> stacks;
  std::set<std::uint64_t> sizes;
  for (const auto& allocation : first) {
    stacks.insert(allocation.stack);
    sizes.insert(allocation.bytes);
  }
  KeptAllocations repeated = second;
  std::erase_if(repeated, [&](const KeptAllocation& allocation) {
    if (allocation.stack != 0 && stacks.contains(allocation.stack)) return false;
    // A thread pool may reach one call by different stacks. The size then has to do, unless the
    // allocation may have replaced an older one.
    return second_freed_older || !sizes.contains(allocation.bytes);
  });
  return repeated;
}

KeptAllocations without_replacements(KeptAllocations repeated, CountByStack freed_after_first,
                                     const CountByStack& freed_after_second) {
  for (const auto& [stack, count] : freed_after_second) freed_after_first[stack] -= count;
  std::erase_if(repeated, [&](const KeptAllocation& allocation) {
    return freed_after_first[allocation.stack]-- > 0;
  });
  return repeated;
}

std::uint64_t total_bytes(const KeptAllocations& allocations) {
  std::uint64_t bytes = 0;
  for (const auto& allocation : allocations) bytes += allocation.bytes;
  return bytes;
}

Finding leak_finding(const KeptAllocations& allocations, bool confirmed) {
  const std::uint64_t bytes = total_bytes(allocations);
  const std::string amount = os::counted(bytes, "byte", "bytes") + " in " +
                             os::counted(allocations.size(), "allocation", "allocations");
  const std::string message =
      confirmed ? "each run of the case leaves " + amount +
                      " that nothing frees; free them, or give them an owner"
                : "the case allocated " + amount +
                      " that the process never freed; with the rule set to warn or fail, a replay "
                      "tells a leak from a lasting workspace";
  return {.rule = leak_rule, .message = message, .bytes = bytes, .confirmed = confirmed};
}

}  // namespace gpuharness::analysis
