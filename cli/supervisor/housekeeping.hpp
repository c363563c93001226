#pragma once

#include "harness/config/origin.hpp"

/// What is done about an artifact folder once a run: by the supervisor, or under ctest by the step
/// that follows the last test.
namespace gpuharness::cli {

struct UsedFolder {
  std::string dir;
  std::string job;
  std::uint64_t keep_mb = 0;  ///< 0 for no limit.
  bool summarised = false;

  void fields(auto& visit) { visit(dir, job, keep_mb, summarised); }
};

/// Tells the step after ctest about the folder. It comes first, since ctest may kill a supervisor.
void announce_folder(const config::Settings& settings);

/// The folders of this ctest run that want a summary; the others are trimmed at once. Each is given
/// only once.
std::vector<UsedFolder> take_used_folders();

/// Applies GPUHARNESS_KEEP_MB, and says so if the run's own traces had to go.
void trim(const UsedFolder& folder, config::Origin origin = {});

/// The same at the end of a supervisor. Measuring a large folder takes longer than a small test, so
/// it is done once a minute, or after a run that has written much.
void trim_if_due(const config::Settings& settings, std::uint64_t bytes_written);

}  // namespace gpuharness::cli
