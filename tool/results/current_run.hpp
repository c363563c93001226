#pragma once

#include "tool/results/compact_attempt.hpp"

/// An artifact folder keeps several runs. This decides which of their attempts are still current.
namespace gpuharness::results {

struct CurrentRun {
  std::vector<CompactAttempt> attempts;  ///< The oldest comes first.
  os::Strings problems;                  ///< A message for each result that could not be read.
  std::size_t outdated = 0;              ///< The number of attempts that were left out.
};

/// Reads the current attempts among `folders`, which are all in one artifact folder. A run of the
/// whole suite outdates every run before it. Any other run outdates the earlier runs of the same
/// command. If `job` is given, only that run is current.
CurrentRun read_current_run(os::Strings folders, const std::string& job);

}  // namespace gpuharness::results
