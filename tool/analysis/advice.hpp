#pragma once

#include "tool/analysis/findings.hpp"

namespace gpuharness::analysis {

/// Findings on speed, not correctness. docs/findings.md gives the thresholds.
void add_advice(const journal::Scope& scope, const journal::Names& names, Findings& findings);

/// A finding about one piece of device work.
Finding finding_at(const journal::DeviceWork& work, const journal::Scope& scope,
                   const journal::Names& names, std::string rule, std::string message);

}  // namespace gpuharness::analysis
