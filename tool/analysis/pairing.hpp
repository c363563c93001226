#pragma once

#include <map>
#include <vector>

#include "tool/analysis/measures.hpp"

namespace gpuharness::analysis {

/// For each case of the new run that the base has too, its entries in the base. There is more than
/// one only if the base has the case on several GPU models, and not on that of the new run.
using Pairing = std::map<CaseId, std::vector<CaseId>>;

/// The two sides may be of different build trees, and either may lack some variants of a case. An
/// entry that names no variant, as in a baseline of release 0.1.0, stands for all of them.
Pairing pair_cases(const RunMeasures& base, const RunMeasures& next);

}  // namespace gpuharness::analysis
