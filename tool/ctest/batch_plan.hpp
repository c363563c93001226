#pragma once

#include <vector>

#include "tool/ctest/batches.hpp"

/// Decides whether a run has batches, and tells the user of every case that runs outside the batch
/// that the project asked for.
namespace gpuharness::ctest {

struct BatchPlan {
  std::vector<Batch> batches;
  os::Strings notices;
  /// What CTest's log of the last failures must hold for --rerun-failed to find them in this run.
  std::optional<std::vector<LastFailure>> renumbered_failures;
};

/// Returns whether plan_batches() needs the survey. It looks at the other facts alone.
bool needs_survey(const RunFacts& facts);

BatchPlan plan_batches(const RunFacts& facts);

/// Returns the CMake code that registers a batch, with the functions of cmake/detail/ctest.
std::string registration_code(const Batch& batch);

}  // namespace gpuharness::ctest
