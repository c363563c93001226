#pragma once

#include <cstdint>
#include <string>

#include "common/settings/settings.hpp"

/// Where a test process comes from: the run that it belongs to, and its rank or shard in that run.
namespace gpuharness::settings {

/// An origin is stored with each result, so that a report can tell which results belong together.
struct Origin {
  /// Identifies the run. All tests of one ctest command share it, as do all commands with the same
  /// GPUHARNESS_JOB. Otherwise each start of a program is a run of its own.
  std::string job;
  /// Whether ctest or GPUHARNESS_JOB defined the run. Such a run makes all earlier ones out of
  /// date.
  bool whole_suite = false;
  std::string host;
  std::uint32_t rank = 0;
  std::uint32_t ranks = 0;  ///< It is 0 unless MPI or Slurm has started several ranks.
  std::uint32_t shard = 0;
  std::uint32_t shards = 0;  ///< It is 0 unless GoogleTest's sharding is in use.
  std::string ctest_test;    ///< CTest's name for the test that ran the process, if it is known.
};

/// Returns the origin of the calling process, which is read from its environment. The
/// `arguments` of the test program may name its shard too, as they can from GoogleTest 1.18 on.
Origin this_origin(const Settings& settings, const os::Strings& arguments = {});

/// The supervisors below one command, such as those of its workers, get that command's id in this
/// variable, so that their results are of one run.
constexpr const char* command_id_variable = "GPUHARNESS_INTERNAL_COMMAND_ID";
const std::string& command_id();

/// Whether MPI or Slurm has started the calling process, even if as the only rank.
bool has_rank();

/// One run of ctest. Every process that ctest starts learns of it through two variables.
struct CtestRun {
  static constexpr const char* id_variable = "GPUHARNESS_INTERNAL_CTEST_RUN";
  static constexpr const char* folder_variable = "GPUHARNESS_INTERNAL_CTEST_FOLDER";
  /// Only the tests of attached programs have this third variable, which holds the test's name.
  static constexpr const char* test_variable = "GPUHARNESS_INTERNAL_CTEST_TEST";

  std::string id;
  os::Path folder;  ///< The folder gpuharness-generated in the build tree.

  /// Returns nothing if the calling process does not run under ctest.
  static std::optional<CtestRun> current();

  /// Returns the folder in which the processes of this run leave files for each other.
  /// `gpuharness after-ctest` removes it.
  os::Path notes() const { return folder / "runs" / id; }
};

}  // namespace gpuharness::settings
