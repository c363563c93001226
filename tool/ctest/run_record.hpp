#pragma once

#include <map>
#include <optional>
#include <vector>

#include "tool/ctest/batches.hpp"
#include "tool/ctest/housekeeping.hpp"
#include "tool/results/catalogue.hpp"

/// What the start of a ctest run leaves in the run's notes for `gpuharness after-ctest`. It is
/// there even if no test gets as far as its supervisor.
namespace gpuharness::ctest {

constexpr const char* run_record_file = "record";

/// cmake/detail/ctest/wrappers.cmake writes this file, with the separators of survey.hpp. A record
/// has a test's name, and then "program" and its path, or WILL_FAIL and 1 or 0.
constexpr const char* attached_tests_file = "tests";

struct RunRecord {
  pid_t ctest = 0;
  std::vector<UsedFolder> folders;  ///< Those of the programs that have batches or are profiled.

  struct Batch {
    os::Strings names;  ///< CTest knows the batch by one of these.
    os::Strings tests;  ///< The tests that it runs.
    void fields(auto& visit) { visit(names, tests); }
  };
  std::vector<Batch> batches;

  void fields(auto& visit) { visit(ctest, folders, batches); }
};

struct AttachedTest {
  std::string program;
  bool will_fail = false;
};

/// The record, and what is learned with it.
struct RecordedRun : RunRecord {
  std::filesystem::file_time_type start;
  std::uint64_t start_unix_ms = 0;
  std::map<std::string, AttachedTest> attached_tests;  ///< The key is CTest's name for the test.

  /// Under `gpuharness ctest`, only its results show that a test runs a program with cases. This
  /// adds such tests to `attached_tests`.
  void count_tests_with_results(const results::Catalogue& catalogue);
};

/// Returns whether the run is to end with a summary and reports.
bool is_summarised(const RunFacts& facts);

/// A run that only lists tests has no record, nor has a project without batches or profiling.
std::optional<RunRecord> make_run_record(pid_t ctest, const RunFacts& facts,
                                         const std::vector<Batch>& batches);

/// Throws std::system_error.
void write_run_record(const settings::CtestRun& run, const RunRecord& record);

/// Gives nothing if the current run has no record. Call it before the run's notes are removed.
std::optional<RecordedRun> read_run_record();

}  // namespace gpuharness::ctest
