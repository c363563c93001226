#pragma once

#include <sys/types.h>

#include <string>

#include "common/os/environment.hpp"

/// What the user asked ctest to do. ctest tells its scripts none of this, so it is read from
/// ctest's command line. docs/scale.md lists the options that are understood.
namespace gpuharness::ctest {

/// The options of ctest that matter to gpuharness. A text is empty if its option is not given.
struct CommandLine {
  std::string include;  ///< The pattern of -R.
  std::string exclude;  ///< The pattern of -E.
  std::string timeout;  ///< The seconds of --timeout, as they were typed.
  std::string preset;
  std::string resource_spec_file;
  bool may_be_parallel = false;  ///< A preset counts as parallel, since it may set a job count.
  bool only_lists = false;       ///< An option such as -N is given, so no test will run.
  bool runs_script = false;      ///< -S is given, so a dashboard script chooses the options.
  bool checks_memory = false;    ///< CTest starts each test under a tool such as Valgrind.
  bool reruns_failed = false;
  bool repeats_after_timeout = false;  ///< CTest must then be the one to notice a timeout.

  /// The first option under which a batch would not do what its cases do apart.
  std::string option_without_batches;
  /// The first option whose effect is not known at all. It may even set a default timeout.
  std::string unknown_option;
};

/// `words` begins with ctest's own name. If an option is repeated, the last one counts.
CommandLine parse_command_line(const os::Strings& words, const os::Variables& environment);

/// Does so with this process's environment, and includes the options that a preset in
/// `source_folder` stands for.
CommandLine parse_with_preset(os::Strings words, const os::Path& source_folder);

/// Does that for the ctest that has started this process and given it its environment.
CommandLine read_command_line(pid_t ctest, const os::Path& source_folder);

}  // namespace gpuharness::ctest
