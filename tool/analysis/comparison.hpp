#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tool/analysis/allowance.hpp"
#include "tool/analysis/measure_source.hpp"

/// Finds what changed between a base and a new run. docs/diff.md gives the user's view of it.
namespace gpuharness::analysis {

struct Comparison {
  std::map<CaseId, std::vector<Change>> changed;
  std::size_t compared = 0;  ///< The number of cases that were compared.
  std::size_t timed = 0;     ///< How many of those had times that could be compared too.
  std::size_t counted = 0;   ///< How many of those had line counts that could be compared.
  std::size_t counted_on_one_side = 0;
  /// How many of those have them in the base, and still launch kernels.
  std::size_t lost_counts = 0;
  Allowances idle_allowances;    ///< Those whose patterns match nothing on either side.
  std::size_t excused = 0;       ///< How many changes the baseline has tolerated or ignored.
  std::size_t on_other_gpu = 0;  ///< How many of those ran on another GPU model than in the base.
  /// The entry of the base, for each case whose entry has another id than its own.
  std::map<CaseId, CaseId> other_entries;
  /// The variants that were compared with an entry that stands for other variants too.
  std::vector<CaseId> sharing_an_entry;
  std::vector<CaseId> added;  ///< They are sorted.
  std::vector<CaseId> missing;
  std::map<CaseId, std::string> not_compared;  ///< Cases on both sides, each with the reason.

  /// Gives the id that a case of the new run has in the base, or nothing if the base lacks it.
  std::optional<CaseId> entry_in_base(const CaseId& id) const;

  /// Counts the cases that have at least one change in `direction`.
  std::size_t cases_with(Direction direction) const;
};

/// `tolerance` is the fraction by which a time may change without being reported. A metric that
/// only one side has measured is never a change.
Comparison compare(const RunMeasures& base, const RunMeasures& next, double tolerance,
                   const Allowances& allowances = {});

/// Does the same for sides of any size. It holds the measures of only a few cases at a time.
Comparison compare(const MeasureSource& base, const MeasureSource& next, double tolerance,
                   const Allowances& allowances = {});

/// Adds the stretches of set-up and tear-down that went wrong in the new run, as if they were
/// failed cases. Each is a regression unless it went wrong in the base too.
void add_failures_outside_cases(const std::set<CaseId>& base, const std::set<CaseId>& next,
                                Comparison& comparison);

/// Gives nothing if the medians are within the tolerance of each other.
std::optional<Direction> compare_times(const Times& base, const Times& next, double tolerance);

}  // namespace gpuharness::analysis
