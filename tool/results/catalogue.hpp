#pragma once

#include <vector>

#include "tool/analysis/identity.hpp"
#include "tool/results/compact_attempt.hpp"

/// Gathers the current results of artifact folders, by case, for reports and comparisons.
namespace gpuharness::results {

/// The attempts at one case, or at one stretch of set-up, in one artifact folder and on one rank.
struct Case {
  analysis::CaseId id;  ///< It has the short variant.
  /// Distinguishes entries with the same name and program. It names the variant and the artifact
  /// folder if there are several, and the rank if there are ranks.
  std::string place;
  /// They are of one run, oldest first. There is at least one.
  std::vector<CompactAttempt> attempts;
  bool earlier_run = false;  ///< The folder has a newer run, which did not include this case.

  /// The attempt that stands for the case: the newest that went wrong, or else the newest.
  const CompactAttempt& shown() const;

  /// Whether one attempt passed and another went wrong.
  bool flaky() const;

  /// The case's name, followed by its place if it has one.
  std::string title() const;
};

struct Catalogue {
  /// The cases that went wrong come first, with the flaky ones last among them. Within each group
  /// the order is by id and place.
  std::vector<Case> cases;
  os::Strings problems;      ///< A message for each file that could not be read.
  std::size_t outdated = 0;  ///< The number of attempts of older runs, which are left out.
};

/// Each of `folders` may be an artifact folder, lie within one, or hold several. docs/report.md
/// says which results are current; if `job` is given, only those of that run are. Throws
/// std::runtime_error for a folder that does not exist.
Catalogue read_catalogue(const std::vector<os::Path>& folders, const std::string& job = {});

}  // namespace gpuharness::results
