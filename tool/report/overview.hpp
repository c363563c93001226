#pragma once

#include <map>
#include <set>

#include "tool/results/catalogue.hpp"

/// The facts about a run that its reports share, so that all of them word and count alike.
namespace gpuharness::report {

/// It points into the catalogue, which must outlive it.
struct Overview {
  using Cases = std::vector<const results::Case*>;

  explicit Overview(const results::Catalogue& catalogue);

  /// For example "12 cases: 2 failed, 10 passed; GPU busy 1.2 ms on NVIDIA H200".
  std::string headline;
  std::set<std::string> commits;  ///< Those that the newest run has tested.
  Cases went_wrong;
  Cases slowest;      ///< The few tests with the most GPU time. Benchmarks are left out.
  Cases most_memory;  ///< The few tests with the highest peak memory.
  /// The cases with an incomplete capture, by reason. Cases that faulted, hung or crashed are left
  /// out, because their capture is always incomplete.
  std::map<std::string, Cases> incomplete;
  /// For each rule, the number of cases with such a finding.
  std::map<std::string, std::size_t> cases_with_finding;
  /// The cases in which shaking or a sanitizer has found an error, by "RULE at FILE:LINE".
  std::map<std::string, Cases> errors_by_line;
};

/// Whether records are missing that the user would expect. That is not so if profiling was off, nor
/// for a benchmark whose trace was cut off on purpose.
bool lacks_records(const results::Result& result);

/// Gives the status of the attempt that stands for the case, or "flaky".
const char* status_word(const results::Case& entry);

/// Gives "failed", or "failed in 1 of 3 attempts" for a flaky case.
std::string status_text(const results::Case& entry);

/// Gives notes such as "2 attempts of older runs are left out", if the folders hold several runs.
os::Strings age_notes(const results::Catalogue& catalogue);

}  // namespace gpuharness::report
