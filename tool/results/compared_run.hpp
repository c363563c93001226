#pragma once

#include <set>
#include <span>

#include "tool/analysis/measure_source.hpp"
#include "tool/results/catalogue.hpp"

namespace gpuharness::results {

/// A run as one side of a comparison. Each rank and each GPU model is a case of its own there. The
/// artifact folder does not count, so attempts in several folders are repeats of one case.
///
/// Set-up has no measures, because ctest repeats it for every case.
class ComparedRun : public analysis::MeasureSource {
 public:
  /// The catalogue must outlive this object, and must not change.
  explicit ComparedRun(const Catalogue& catalogue);

  const Catalogue& catalogue() const { return catalogue_; }

  /// The id under which the attempt is compared and kept in a baseline.
  analysis::CaseId id_of(const Case& entry, const CompactAttempt& attempt) const;

  /// The attempt that stands for the id in the first case that has it, or null.
  const CompactAttempt* shown_attempt(const analysis::CaseId& id) const;

  /// Whether the measures of the id come from several attempts, or from a benchmark's iterations.
  bool has_repeats(const analysis::CaseId& id) const;

  /// The run must have a case with this id. Throws as measure_case() does.
  analysis::Measures measures_of(const analysis::CaseId& id) const;

  /// Gives the stretches of set-up and tear-down that went wrong.
  std::set<analysis::CaseId> failures_outside_cases() const;

  std::vector<analysis::CaseName> names() const override;

  /// Throws as measure_case() does.
  analysis::RunMeasures measures(analysis::CaseName first, analysis::CaseName last) const override;

 private:
  analysis::CaseName name_of(const Case* entry) const;
  analysis::CaseId id_with_rank(const Case& entry) const;
  std::span<const Case* const> cases_between(analysis::CaseName first,
                                             analysis::CaseName last) const;
  std::vector<const CompactAttempt*> measured_attempts(const analysis::CaseId& id) const;
  void find_cases_on_several_models();

  const Catalogue& catalogue_;
  std::map<const Case*, std::string> names_with_rank_;  ///< It has only the cases with ranks.
  std::vector<const Case*> by_name_;  ///< Namesakes are in the order of the catalogue.
  std::set<analysis::CaseId> on_several_models_;
};

}  // namespace gpuharness::results
