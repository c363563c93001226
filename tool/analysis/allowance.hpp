#pragma once

#include <string>
#include <vector>

#include "tool/analysis/change.hpp"
#include "tool/analysis/measures.hpp"

namespace gpuharness::analysis {

/// An entry of a baseline's "tolerances" or "ignore". An empty member matches everything.
struct Allowance {
  std::string case_pattern;
  std::string kernel_pattern;
  std::string figure;  ///< One of figure_keys().
  bool ignores = false;
  double percent = 0;
  std::uint64_t amount = 0;

  /// A verdict is never excused.
  bool excuses(const CaseId& id, const Change& change) const;

  /// Whether the run has a case and a kernel that the patterns match.
  bool names_any_of(const RunMeasures& run) const;
};

using Allowances = std::vector<Allowance>;

/// The keys under which a baseline holds the figures that `gpuharness diff` compares.
os::Strings figure_keys();

}  // namespace gpuharness::analysis
