#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "tool/commands/outputs.hpp"
#include "tool/debugger/stop_choice.hpp"
#include "tool/results/store.hpp"

/// The subcommands of the tool, which the Parser calls with their parsed arguments. Each returns
/// the exit code, or throws std::exception with a message for the user.
namespace gpuharness::commands {

/// A case as the user named it on the command line.
struct CaseArgument {
  std::string text;        ///< A case's name, or a path in an artifact folder.
  std::string dir;         ///< The value of --dir, or nothing for the default folder.
  std::string program;     ///< The value of --program, which is run in place of the recorded one.
  std::string build;       ///< The value of --build, the tree in which to look for the program.
  bool confirmed = false;  ///< --yes was given.

  /// Whether `text` names a capsule in place of a case. Throws std::runtime_error if it does, and
  /// an option was given that is only for cases.
  bool is_capsule(bool has_launch_option) const;

  /// Returns a stored attempt at the case. Throws std::runtime_error if there is none.
  results::Attempt find(results::Prefer prefer) const;

  /// Does the same, but refuses set-up, which cannot be replayed alone.
  results::Attempt find_to_replay(results::Prefer prefer = results::Prefer::newest_failure) const;
};

/// Returns GPUHARNESS_DIR if that is set, or else the artifact folder near the working folder.
os::Path default_folder();

struct DiffArguments {
  std::string base;
  std::string next;  ///< It is empty for the default folder.
  bool update = false;
  double tolerance_percent = 5;
};

struct TriageArguments {
  std::string tool;  ///< The value of --under.
  os::Strings tool_arguments;
  std::string good_program;  ///< The value of --against.
  std::optional<double> tolerance;
};

struct CoverageArguments {
  std::string lcov;
  bool with_toolkit = false;
};

// These commands are for users. `gpuharness --help` describes them.

int run(const os::Strings& command_line, bool with_cases);
int run_ctest(const os::Strings& arguments);
int show(const CaseArgument& which, bool all_rows);
int debug(const CaseArgument& which, const debugger::StopOptions& stop, const std::string& script);
int triage(const CaseArgument& which, const TriageArguments& arguments);
int profile(const CaseArgument& which, const std::optional<std::string>& kernel);
int extract(const CaseArgument& which, std::optional<std::uint64_t> launch,
            const std::string& output);
int replay_capsule(const std::string& file);
int coverage(const os::Strings& folders, const CoverageArguments& arguments);
int kernels(const os::Strings& folders, const std::optional<std::string>& wanted);
int doctor();
int write_report(const os::Strings& folders, const Outputs& outputs);
int diff(const DiffArguments& arguments, const Outputs& outputs);

// These commands are hidden. The other parts of gpuharness start them.

/// Runs an attached program under a supervisor. libgpuharness replaces its own process with this
/// command. `words` holds the program's executable and then its whole argv.
int supervise(const os::Strings& words);

/// Does the same for a worker, whose argv is `words`.
int supervise_worker(const os::Strings& words);

/// Prints the plan for a run of ctest as CMake code, before any test is registered.
int before_ctest(pid_t ctest_pid, const std::string& generated_folder);

/// Prints the summary and writes the report of the run of ctest that has just ended.
int after_ctest();

}  // namespace gpuharness::commands
