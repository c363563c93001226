#pragma once

#include "tool/ctest/logs.hpp"
#include "tool/ctest/run_record.hpp"
#include "tool/results/catalogue.hpp"

/// CTest has the last word on a test. It can fail one that left no result or a passing one, and
/// pass one whose case failed. The reports after ctest must not contradict it unawares.
namespace gpuharness::ctest {

/// Fails each test of an attached program that CTest has failed and no result explains, and passes
/// each case that has failed as WILL_FAIL asks. Only `catalogue` changes, and no stored result. An
/// attempt that is added has no folder. Returns lines for the summary on the other differences.
os::Strings apply_ctest_verdicts(const RecordedRun& run, const RunLog& log,
                                 results::Catalogue& catalogue);

/// Returns the log's failures. If the run had batches, each has its `tests`.
std::vector<LastFailure> failures_with_tests(const RunRecord& run, const RunLog& log);

}  // namespace gpuharness::ctest
