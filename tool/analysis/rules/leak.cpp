// The rule `leak`: each run of a test leaves memory that nothing frees. The records of one attempt
// give only a suspect, which a replay must confirm, so this rule registers no check.

#include "common/os/stack.hpp"
#include "common/os/text.hpp"
#include "tool/analysis/findings.hpp"

namespace gpuharness::analysis {
namespace {

bool stack_has_nvidia_library(const std::string& stack) {
  for (const auto& frame : os::parse_stack(stack)) {
    const std::string file = os::Path(frame.object).filename();
    for (const auto* library : {"libcublas", "libcudnn", "libcufft", "libcurand", "libcusolver",
                                "libcusparse", "libcutensor", "libnccl", "libnpp"}) {
      if (file.starts_with(library)) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<Finding> suspect_leak(const journal::Scope& scope, const journal::Names& names) {
  if (!scope.is(journal::ScopeKind::test) || !ran_to_its_end(scope)) return std::nullopt;
  // A failed assertion may have skipped the clean-up that follows it.
  if (scope.needs_attention()) return std::nullopt;

  Finding leak{.rule = "leak"};
  std::uint64_t latest_time = 0;
  for (const auto& [address, allocation] : scope.memory.live()) {
    const auto stack = scope.stacks.find(allocation.correlation);
    if (stack != scope.stacks.end() && stack_has_nvidia_library(names.text(stack->second))) {
      continue;
    }
    leak.bytes += allocation.bytes;
    // Workspaces tend to be allocated first, so the finding points to the latest allocation.
    if (allocation.time >= latest_time) {
      latest_time = allocation.time;
      leak.correlation = allocation.correlation;
    }
  }
  if (leak.bytes == 0) return std::nullopt;
  return leak;
}

std::string leak_message(std::uint64_t bytes, std::uint64_t allocations) {
  return "each run of the case leaves " + std::to_string(bytes) + " bytes in " +
         os::counted(allocations, "allocation", "allocations") +
         " that nothing frees; free them, or give them an owner";
}

}  // namespace gpuharness::analysis
