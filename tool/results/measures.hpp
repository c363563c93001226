#pragma once

#include <set>

#include "tool/analysis/measures.hpp"
#include "tool/results/catalogue.hpp"

/// Reduces the attempts of a run to the measures that `gpuharness diff` compares.
namespace gpuharness::results {

/// The ids under which the attempts of a run are compared and kept in a baseline. Each rank and
/// each GPU model is a case of its own. The artifact folder does not count, so attempts in several
/// folders are repeats of one case.
class ComparisonIds {
 public:
  explicit ComparisonIds(const Catalogue& catalogue);

  analysis::CaseId of(const Case& entry, const Attempt& attempt) const;

 private:
  std::set<analysis::CaseId> on_several_models_;
};

/// Set-up is left out, because ctest repeats it for every case. Throws std::runtime_error if an
/// attempt's line counts cannot be read.
analysis::RunMeasures measures_of(const Catalogue& catalogue);

/// Gives the stretches of set-up and tear-down that went wrong. They have no measures.
std::set<analysis::CaseId> failures_outside_cases(const Catalogue& catalogue);

}  // namespace gpuharness::results
