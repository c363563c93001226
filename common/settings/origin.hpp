#pragma once

#include <cstdint>
#include <string>

#include "common/settings/settings.hpp"

namespace gpuharness::settings {

/// Which run a test process is part of, and which part. It is stored in artifacts.
struct Origin {
  std::string job;  ///< The same for all of one ctest; otherwise for one start of a program.
  bool whole_suite = false;  ///< By ctest or GPUHARNESS_JOB. Such a run outdates all before it.
  std::string host;
  std::uint32_t rank = 0;
  std::uint32_t ranks = 0;  ///< 0 outside MPI and Slurm.
  std::uint32_t shard = 0;
  std::uint32_t shards = 0;
};

/// That of this process, from its environment.
Origin this_origin(const Settings& settings);

/// What cmake/detail/ctest/hooks.cmake tells the processes under one ctest.
struct CtestRun {
  std::string id;
  os::Path folder;  ///< In the build tree, for what they have to tell each other.

  static std::optional<CtestRun> current();

  /// A folder for this run alone. The step after the last test removes it.
  os::Path notes() const { return folder / "runs" / id; }
};

}  // namespace gpuharness::settings
