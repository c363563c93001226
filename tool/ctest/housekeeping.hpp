#pragma once

#include <vector>

#include "common/settings/origin.hpp"

/// The work on an artifact folder that is done once for each run. Outside ctest, the supervisor
/// does it. Under ctest each test has its own supervisor, so the supervisors only announce their
/// folders, and `gpuharness after-ctest` does the work after the last test.
namespace gpuharness::ctest {

/// An artifact folder that a run has written to.
struct UsedFolder {
  std::string dir;
  std::string job;              ///< It identifies the run, as in settings::Origin.
  std::uint64_t keep_mb = 0;    ///< It is 0 if the folder's size has no limit.
  std::uint64_t keep_runs = 0;  ///< It is 0 if the runs of a case have no limit.
  bool summarised = false;      ///< Whether the folder's results belong in the summary after ctest.

  static UsedFolder of(const settings::Settings& settings);
  void fields(auto& visit) { visit(dir, job, keep_mb, keep_runs, summarised); }
};

/// Leaves a note of the settings' folder for `gpuharness after-ctest`, and does nothing outside
/// ctest. A supervisor calls this when it starts, because ctest may kill it before it ends.
void announce_folder(const settings::Settings& settings);

/// Returns the folders that the current run of ctest has announced. It removes the run's notes, so
/// a second call returns nothing. It also removes old notes of runs that never finished.
std::vector<UsedFolder> take_used_folders();

/// Measuring a large folder takes longer than a small test does. So it is due only once a minute,
/// or after a run that has written a sixteenth of the limit.
bool is_trim_due(const UsedFolder& folder, std::uint64_t bytes_written,
                 os::Seconds since_last_trim);

/// Applies GPUHARNESS_KEEP_MB to the folder, if that is due. If traces of this very run had to be
/// deleted, it says so on standard error and returns true.
bool trim_if_due(const UsedFolder& folder, std::uint64_t bytes_written,
                 settings::Origin origin = {});

}  // namespace gpuharness::ctest
