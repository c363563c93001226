#pragma once

#include "tool/results/catalogue.hpp"

namespace gpuharness::report {

/// What every short view of a run tells. It points into the catalogue.
struct Overview {
  using Cases = std::vector<const results::Case*>;

  explicit Overview(const results::Catalogue& catalogue);

  /// "12 cases: 2 failed, 10 passed; GPU busy 1.2 ms on NVIDIA H200".
  std::string headline;
  Cases wrong;
  Cases slowest;    ///< The first few by device time, without benchmarks.
  Cases hungriest;  ///< The same by peak memory.
  /// By reason. A case that died is not here, as its capture is incomplete for that reason.
  std::map<std::string, Cases> incomplete;
  std::map<std::string, std::size_t> cases_with_finding;  ///< By rule.
};

/// Whether the capture is incomplete, other than by design, as a benchmark's trace is.
bool lacks_records(const results::Result& result);

/// "failed", or "failed in 1 of 3 attempts".
std::string status_text(const results::Case& each);

/// "2 attempts of older runs are left out", and the like; empty if there is nothing to say.
os::Strings age_notes(const results::Catalogue& catalogue);

}  // namespace gpuharness::report
