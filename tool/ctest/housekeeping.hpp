#pragma once

#include "common/settings/origin.hpp"

/// What is done about an artifact folder once a run: by the supervisor, or under ctest by the step
/// that follows the last test.
namespace gpuharness::ctest {

struct UsedFolder {
  std::string dir;
  std::string job;
  std::uint64_t keep_mb = 0;  ///< 0 for no limit.
  bool summarised = false;

  static UsedFolder of(const settings::Settings& settings);
  void fields(auto& visit) { visit(dir, job, keep_mb, summarised); }
};

/// Tells the step after ctest about the folder. It comes first, since ctest may kill a supervisor.
void announce_folder(const settings::Settings& settings);

/// The folders of this ctest run. Each is given only once.
std::vector<UsedFolder> take_used_folders();

/// Applies GPUHARNESS_KEEP_MB. Measuring a large folder takes longer than a small test, so it is
/// done once a minute, or after a run that has written much. Returns whether the run's own traces
/// had to go, and says so.
bool trim_if_due(const UsedFolder& folder, std::uint64_t bytes_written,
                 settings::Origin origin = {});

}  // namespace gpuharness::ctest
