#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/os/file.hpp"
#include "common/os/text.hpp"

/// The logs that CTest keeps in the folder Testing/Temporary.
namespace gpuharness::ctest {

/// A line of the log from which `ctest --rerun-failed` takes its tests.
struct LastFailure {
  std::size_t number = 0;
  std::string name;
  /// The project's tests that ran under this name. CTest does not log them, so gpuharness keeps
  /// them in a file beside the log. They are known only after a run that had batches.
  os::Strings tests;

  bool operator==(const LastFailure&) const = default;
  void fields(auto& visit) { visit(number, name, tests); }
};

/// Returns what `ctest --rerun-failed` will read, if it is started in the folder `tested`.
std::vector<LastFailure> read_last_failures(const os::Path& tested);

/// Replaces what read_last_failures() returns. Throws std::system_error.
void replace_last_failures(const os::Path& tested, const std::vector<LastFailure>& failures);

/// Keeps the `tests` of the failures that CTest has just logged in the folder `logs`.
void keep_tests_of_failures(const os::Path& logs, const std::vector<LastFailure>& failures);

/// What a ctest has logged by the time that it runs `gpuharness after-ctest`.
struct RunLog {
  os::Path folder;
  std::map<std::string, bool> has_started;  ///< It has the name of each test that was selected.
  std::vector<LastFailure> failures;        ///< They include the tests that CTest could not run.
};

/// Reads the logs of the ctest with that pid, or gives nothing if it has none open. A run without
/// failures leaves the old log of failures in place, so one from before `start` is passed over.
std::optional<RunLog> read_run_log(pid_t ctest, std::filesystem::file_time_type start);

/// Does the same for a ctest that has ended, and that ran in the folder `tested`.
std::optional<RunLog> read_finished_run_log(const os::Path& tested,
                                            std::filesystem::file_time_type start);

}  // namespace gpuharness::ctest
