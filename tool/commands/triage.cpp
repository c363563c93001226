#include "tool/replay/triage.hpp"

#include <unistd.h>

#include "tool/commands/commands.hpp"
#include "tool/replay/first_bad_kernel.hpp"
#include "tool/replay/under_tool.hpp"
#include "tool/report/terminal.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::commands {

int triage(const CaseArgument& which, const std::string& tool, const os::Strings& tool_arguments) {
  const auto settings = settings::parse(settings::gather());
  if (tool.empty() && !tool_arguments.empty()) {
    throw std::runtime_error("arguments after -- are for the tool given in --under");
  }
  auto attempt = which.find_to_replay();
  support::hold_signals();
  if (!tool.empty()) return replay::run_under(tool, tool_arguments, attempt, settings);

  auto& result = attempt.result;
  os::say(STDOUT_FILENO, "replaying " + result.ref.name);
  replay::triage(attempt, settings);
  if (!result.fault) {
    os::say(STDOUT_FILENO, "the replay shows no device fault; --under memcheck looks closer");
    if (result.status != journal::Status::failed) return 1;
    os::say(STDOUT_FILENO, os::join(replay::find_first_bad_kernel(attempt, settings), "\n"));
    for (const auto& finding : result.findings) {
      if (replay::names_first_bad(finding)) os::say(STDOUT_FILENO, report::finding_line(finding));
    }
    return replay::first_bad_kernel(result) != nullptr ? 0 : 1;
  }
  os::say(STDOUT_FILENO, report::fault_lines(*result.fault));
  return result.fault->kernel.empty() && !result.fault->gpu_idle ? 1 : 0;
}

}  // namespace gpuharness::commands
