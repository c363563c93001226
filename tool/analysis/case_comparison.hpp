#pragma once

#include "tool/analysis/comparison.hpp"

namespace gpuharness::analysis {

/// Adds the changes of one case to `comparison`, or the reason why it cannot be compared.
void compare_case(const CaseId& id, const Measures& base, const Measures& next, double tolerance,
                  const Allowances& allowances, Comparison& comparison);

}  // namespace gpuharness::analysis
