#pragma once

#include "tool/analysis/findings.hpp"

namespace gpuharness::analysis {

/// A kernel that the driver would not launch, in a case that passed all the same.
struct IgnoredRefusal {
  Finding finding;
  journal::TextId stack = 0;  ///< That of the launch, or 0.
};

/// The rule `refused-launch`. It gives one finding for each kernel, unless the program noticed and
/// launched that kernel again at once.
std::vector<IgnoredRefusal> ignored_refusals(const journal::Scope& scope,
                                             const journal::Names& names);

}  // namespace gpuharness::analysis
