#pragma once

#include "tool/results/result.hpp"

namespace gpuharness::results {

/// Copies the source lines around the fault, failures and findings of a case that went wrong into
/// its result. A report is often made later and elsewhere, where the source differs or is missing.
/// The excerpts that the result has are kept, so this may be called again when it gains a finding.
void add_excerpts(Result& result);

}  // namespace gpuharness::results
