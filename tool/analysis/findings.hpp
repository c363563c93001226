#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/journal/scope.hpp"

namespace gpuharness::analysis {

/// A fact about a case, with a place and a remedy. Empty and zero mean that it does not apply.
struct Finding {
  std::string rule;
  std::string message;
  std::string kernel;
  std::uint64_t bytes = 0;
  std::string file;
  std::uint32_t line = 0;
  std::uint64_t launch = 0;
  std::uint32_t correlation = 0;  ///< The call whose stack gives the place. Not stored.
};

using Findings = std::vector<Finding>;

/// Everything but leaks. A case that did not run to its end has none.
Findings find_problems(const journal::Scope& scope, const journal::Names& names);

/// What the case allocated and kept, other than inside NVIDIA's libraries. Only a second run of the
/// case can tell whether that is a leak or a workspace.
std::optional<Finding> suspect_leak(const journal::Scope& scope, const journal::Names& names);

std::string leak_message(std::uint64_t bytes, std::uint64_t allocations);

}  // namespace gpuharness::analysis
