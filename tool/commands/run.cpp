// `gpuharness run` supervises any CUDA program, whether it is attached or not.
#include <unistd.h>

#include "common/protocol/invocation.hpp"
#include "common/protocol/variables.hpp"
#include "tool/commands/commands.hpp"
#include "tool/commands/ctest_reports.hpp"
#include "tool/report/run_summary.hpp"
#include "tool/supervisor/supervisor.hpp"

namespace gpuharness::commands {
namespace {

/// It claims only what was seen. A program that fails may be attached and have ended before its
/// adapter ran, and the CUDA driver says nothing if it cannot load the injected library.
void explain_why_nothing_was_recorded(const support::Command& command, const support::Exit& exit,
                                      const char* has_none) {
  const auto other_tool = os::env(protocol::injection_variables[0]);
  const std::string what_happened = exit.ok() ? has_none : "ended with " + exit.describe();
  std::string reason = "was not seen to start CUDA";
  if (other_tool) reason = "CUDA's hook is taken by " + *other_tool;
  os::say(STDERR_FILENO, command.program.string() + " " + what_happened + " and " + reason +
                             ", so nothing of its own was recorded");
}

/// Returns whether the command has left any result. Some may be those of other supervisors below
/// it.
bool summarise_command(const settings::Settings& settings) {
  std::error_code missing;
  if (!is_directory(settings.dir, missing)) return false;
  const results::Catalogue catalogue =
      results::read_catalogue({settings.dir}, settings::this_origin(settings).job);
  if (catalogue.cases.empty()) return false;
  // With profiling off, only the cases that failed have results.
  if (!settings.profiling()) return true;
  os::say(STDOUT_FILENO, report::run_summary(catalogue));
  write_ctest_reports(catalogue, absolute(settings.dir));
  return true;
}

bool only_lists_tests(const os::Strings& argv) {
  return protocol::is_side_run(argv, protocol::framework::catch2) ||
         protocol::is_side_run(argv, protocol::framework::pytest);
}

}  // namespace

int run(const os::Strings& command_line, bool with_cases) {
  const auto program = os::find_program(command_line.at(0));
  if (!program) throw std::runtime_error(command_line[0] + " is not a program that can be run");

  // Profiling is on unless the user says otherwise. If the user has turned off all that needs a
  // supervisor, nothing is loaded into the program.
  if (!settings::gather().contains("GPUHARNESS_PROFILE")) setenv("GPUHARNESS_PROFILE", "on", 1);
  // Bazel keeps no other folder of a test.
  if (const auto kept = os::env("TEST_UNDECLARED_OUTPUTS_DIR"))
    setenv("GPUHARNESS_DIR", kept->c_str(), /*overwrite=*/0);
  const settings::Settings settings = settings::parse(settings::gather());
  support::Command command{*program, command_line};
  if (!settings.supervised()) return supervisor::supervise(command).end_as_program();
  if (with_cases) {
    command.environment[protocol::cases_variable] = protocol::cases_wanted;
    command.environment[settings::command_id_variable] = settings::command_id();
  }

  const supervisor::Supervised run = supervisor::supervise(command, /*inject=*/true);
  const bool is_side_run =
      with_cases ? only_lists_tests(command_line) : protocol::is_side_run(command_line);
  if (run.asked_to_end || (is_side_run && !run.greeted)) return run.end_as_program();
  if (with_cases && run.is_one_case) {
    os::say(STDERR_FILENO, "no cases of GoogleTest, Catch2 3 or pytest were seen, so " +
                               program->filename().string() + " counts as one case");
  }
  // A launcher of single cases would otherwise read the whole artifact folder for each of them.
  const bool has_results = with_cases && run.cases_run != 1 && !settings::CtestRun::current() &&
                           summarise_command(settings);
  if (!run.greeted && !has_results) {
    explain_why_nothing_was_recorded(
        command, run.exit,
        with_cases ? "ran no cases of GoogleTest, Catch2 3 or pytest" : "is not attached");
  }
  return run.end_as_program();
}

}  // namespace gpuharness::commands
