#pragma once

#include "tool/analysis/measures.hpp"
#include "tool/results/catalogue.hpp"

/// Reduces the attempts of a run to the measures that `gpuharness diff` compares.
namespace gpuharness::results {

/// The id under which a case is compared and kept in a baseline. Each rank is a case of its own.
/// The artifact folder does not count, so attempts in several folders are repeats of one case.
analysis::CaseId comparison_id(const Case& entry);

/// Set-up is left out, because ctest repeats it for every case.
analysis::RunMeasures measures_of(const Catalogue& catalogue);

}  // namespace gpuharness::results
