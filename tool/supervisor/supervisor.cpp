#include "tool/supervisor/supervisor.hpp"

#include <malloc.h>
#include <unistd.h>

#include "tool/ctest/housekeeping.hpp"
#include "tool/supervisor/exit_status.hpp"
#include "tool/supervisor/test_process.hpp"
#include "tool/supervisor/two_pass_run.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::supervisor {
namespace {

/// A large trace passes through many buffers of up to a few MiB. By default malloc would map and
/// unmap each of them anew.
void keep_large_buffers_on_the_heap() {
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

/// Starts the program, and starts it again for the remaining cases whenever its process ends early.
RunEnd run_all_cases(support::Command command, RunState& run) {
  RunEnd run_end;
  while (true) {
    const ProcessEnd end = TestProcess(command, run).watch();
    // The first process of a two-pass program serves only to show that it is one.
    if (run.two_pass_greeting) return run_in_two_passes(command, run);
    run_end.last_exit = end.exit;
    run_end.killed_by_supervisor = end.killed_by_supervisor;
    if (!end.resumable || !run.progress.can_resume() || support::interrupted()) break;

    if (!end.killed_by_supervisor) run_end.earlier_crash = end.exit;
    if (!run.progress.resume().summary_only) {
      os::say(STDOUT_FILENO, "starting a fresh process for any remaining cases and the summary");
    }
    command.argv = run.driver->for_resume(command.argv, run.progress.seed());
  }
  run_end.cases_run = run.progress.cases_run();
  run_end.failure_outside_exit_code = run.progress.failure_outside_exit_code();
  return run_end;
}

void explain_why_nothing_was_recorded(const support::Command& command) {
  const auto other_tool = os::env(protocol::injection_variables[0]);
  const std::string reason =
      other_tool ? "CUDA's hook is taken by " + *other_tool : "did not start CUDA";
  os::say(STDERR_FILENO, command.program.string() + " is not attached and " + reason +
                             ", so nothing of its own was recorded");
}

/// Under CTest this is left to the step that follows the last test.
void trim_artifact_folder(const RunState& run) {
  if (run.bytes_written == 0 || settings::CtestRun::current()) return;
  ctest::trim_if_due(ctest::UsedFolder::of(*run.settings), run.bytes_written,
                     settings::this_origin(*run.settings));
}

}  // namespace

int supervise(support::Command command, bool inject) {
  keep_large_buffers_on_the_heap();
  support::hold_signals();
  RunState run;
  if (inject) run.injection.emplace(command);

  const support::Exit exit = exit_status_of(run_all_cases(command, run));

  const bool greeted = run.settings || run.library_of_other_release;
  if (inject && !greeted && exit.ok() && !protocol::is_side_run(command.argv)) {
    explain_why_nothing_was_recorded(command);
  }
  run.console.print_ctest_tags();
  trim_artifact_folder(run);
  if (exit.signal != 0) support::die_by(exit.signal);
  return exit.code;
}

}  // namespace gpuharness::supervisor
