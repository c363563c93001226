#pragma once

#include <string>

#include "debughooks/stop_choice.hpp"
#include "harness/artifacts/store.hpp"

/// The subcommands. Each returns the exit code or throws std::exception with a message for the
/// user.
namespace gpuharness::cli {

/// A case as the user named it.
struct CaseArgument {
  std::string text;
  std::string dir;

  artifacts::Attempt find(artifacts::Prefer prefer) const;
  artifacts::Attempt find_to_replay() const;
};

int run(const os::Strings& command_line);
int show(const CaseArgument& which, bool all_rows);
int debug(const CaseArgument& which, const debughooks::StopWish& wish, const std::string& script);
int triage(const CaseArgument& which, const std::string& tool, const os::Strings& tool_arguments);
int doctor();

}  // namespace gpuharness::cli
