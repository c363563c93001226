#pragma once

#include "tool/ctest/logs.hpp"
#include "tool/ctest/run_record.hpp"
#include "tool/results/catalogue.hpp"

/// CTest has the last word on a test. It can fail one that left no result or a passing one, and
/// pass one whose case failed. The reports after ctest must not contradict it unawares.
namespace gpuharness::ctest {

/// Gives a `ctest_verdict` to the case of a test that CTest has failed and no result explains, and
/// to a case that has failed as WILL_FAIL asks. A failed test that has no such case gets an entry
/// in `catalogue`, without a folder. Returns lines for the summary on the other differences.
os::Strings add_ctest_verdicts(const RecordedRun& run, const RunLog& log,
                               results::Catalogue& catalogue);

/// Stores what add_ctest_verdicts() has added, so that later reports have it too. Throws
/// std::system_error.
void save_ctest_verdicts(const RecordedRun& run, const UsedFolder& folder,
                         results::Catalogue& catalogue);

/// Makes each result's status that of its `ctest_verdict`, for a report. Such a result must not be
/// saved afterwards. Returns lines for the summary.
os::Strings show_ctest_verdicts(results::Catalogue& catalogue);

/// Returns the log's failures. If the run had batches, each has its `tests`.
std::vector<LastFailure> failures_with_tests(const RunRecord& run, const RunLog& log);

}  // namespace gpuharness::ctest
