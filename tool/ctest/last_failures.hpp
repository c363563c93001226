#pragma once

#include <vector>

#include "tool/ctest/batch_plan.hpp"

/// `ctest --rerun-failed` runs the tests that have the numbers of the last failures, and does not
/// check their names. The numbers depend on the batches, and those on the options and environment
/// of each run. So the failures are found by name, and given the numbers that they have now.
namespace gpuharness::ctest {

/// Plans a rerun whose list of tests is `entries`. A batch runs only the cases that the failures
/// stand for.
BatchPlan plan_rerun(const Survey& survey, const std::vector<Entry>& entries,
                     const RunFacts& facts);

}  // namespace gpuharness::ctest
