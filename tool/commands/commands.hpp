#pragma once

#include <string>

#include "tool/commands/outputs.hpp"
#include "tool/debugger/stop_choice.hpp"
#include "tool/results/store.hpp"

/// The subcommands. Each returns the exit code or throws std::exception with a message for the
/// user.
namespace gpuharness::commands {

/// A case as the user named it.
struct CaseArgument {
  std::string text;
  std::string dir;

  results::Attempt find(results::Prefer prefer) const;
  results::Attempt find_to_replay() const;
};

/// GPUHARNESS_DIR, or the artifact folder near the working folder.
os::Path default_folder();

struct DiffArguments {
  std::string base;
  std::string next;
  bool update = false;
  double tolerance_percent = 5;
};

int run(const os::Strings& command_line);
int show(const CaseArgument& which, bool all_rows);
int debug(const CaseArgument& which, const debugger::StopWish& wish, const std::string& script);
int triage(const CaseArgument& which, const std::string& tool, const os::Strings& tool_arguments);
int doctor();
int write_report(const os::Strings& folders, const Outputs& outputs);
int diff(const DiffArguments& arguments, const Outputs& outputs);

/// CTest's post-test step: prints the summary and writes the report of the run that has just ended.
int after_ctest();

}  // namespace gpuharness::commands
