#pragma once

#include <sys/types.h>

#include <string>

#include "common/os/environment.hpp"

/// What the user asked ctest to do. ctest tells its scripts none of this, so it is read from
/// ctest's command line.
namespace gpuharness::ctest {

/// The options of ctest that matter to gpuharness. A text is empty if its option is not given.
struct CommandLine {
  std::string include;  ///< The pattern of -R.
  std::string exclude;  ///< The pattern of -E.
  std::string timeout;  ///< The seconds of --timeout, as they were typed.
  std::string preset;
  std::string resource_spec_file;
  bool may_be_parallel = false;  ///< A preset counts as parallel, since it may set a job count.
  bool only_lists = false;       ///< -N or --show-only is given, so no test will run.
  bool runs_script = false;      ///< -S is given, so a dashboard script chooses the options.
};

/// `words` begins with ctest's own name. If an option is repeated, the last one counts.
CommandLine parse_command_line(const os::Strings& words, const os::Variables& environment);

/// Reads the command line of the ctest that has started this process and given it its environment.
CommandLine read_command_line(pid_t ctest);

}  // namespace gpuharness::ctest
