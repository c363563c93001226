#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tool/analysis/measures.hpp"
#include "tool/analysis/metric.hpp"

/// Finds what changed between a base and a new run. docs/diff.md gives the user's view of it.
namespace gpuharness::analysis {

enum class Direction {
  worse,
  better,
  unclear,  ///< A time changed by more than the tolerance, but noise could explain that.
};

/// One difference in one case.
struct Change {
  enum class Kind {
    verdict,   ///< The case no longer passes, or passes again.
    metric,    ///< A total or a kernel metric, which is compared exactly.
    gpu_time,  ///< The median of the repeated GPU times.
  };

  Kind kind = Kind::metric;
  Direction direction = Direction::worse;
  std::uint64_t before = 0;
  std::uint64_t after = 0;

  // Only a change of Kind::metric has these.
  Unit unit = Unit::count;
  const DiffPolicy* policy = nullptr;
  std::optional<KernelId> kernel;  ///< A total has no kernel.
  std::string kernel_label;        ///< It tells the kernel from the case's others, on both sides.
};

struct Comparison {
  std::map<CaseId, std::vector<Change>> changed;
  std::size_t compared = 0;      ///< The number of cases that were compared.
  std::size_t timed = 0;         ///< How many of those had times that could be compared too.
  std::size_t on_other_gpu = 0;  ///< How many of those ran on another GPU model than in the base.
  std::map<CaseId, CaseId> base_of;  ///< The entry of the base, for each case that has one.
  /// The variants that were compared with an entry that stands for other variants too.
  std::vector<CaseId> sharing_an_entry;
  std::vector<CaseId> added;
  std::vector<CaseId> missing;
  std::map<CaseId, std::string> not_compared;  ///< Cases on both sides, each with the reason.

  /// Counts the cases that have at least one change in `direction`.
  std::size_t cases_with(Direction direction) const;
};

/// `tolerance` is the fraction by which a time may change without being reported. A metric that
/// only one side has measured is never a change.
Comparison compare(const RunMeasures& base, const RunMeasures& next, double tolerance);

/// Adds the stretches of set-up and tear-down that went wrong in the new run, as if they were
/// failed cases. Each is a regression unless it went wrong in the base too.
void add_failures_outside_cases(const std::set<CaseId>& base, const std::set<CaseId>& next,
                                Comparison& comparison);

/// Gives nothing if the medians are within the tolerance of each other.
std::optional<Direction> compare_times(const Times& base, const Times& next, double tolerance);

}  // namespace gpuharness::analysis
