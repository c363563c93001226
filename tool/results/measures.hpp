#pragma once

#include "tool/analysis/comparison.hpp"
#include "tool/results/catalogue.hpp"

namespace gpuharness::results {

/// Each rank is a case of its own. The folder does not count, so the same case in several is
/// repeats.
analysis::CaseKey key_of(const Case& each);

/// What `gpuharness diff` compares. Set-up is left out: ctest repeats it for every case.
analysis::RunMeasures measures_of(const Catalogue& catalogue);

}  // namespace gpuharness::results
