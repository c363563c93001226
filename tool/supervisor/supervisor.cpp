#include "tool/supervisor/supervisor.hpp"

#include <malloc.h>
#include <unistd.h>

#include "common/os/descriptors.hpp"
#include "tool/ctest/housekeeping.hpp"
#include "tool/ctest/test_list.hpp"
#include "tool/replay/early_preload.hpp"
#include "tool/supervisor/after_program.hpp"
#include "tool/supervisor/after_scope.hpp"
#include "tool/supervisor/exit_status.hpp"
#include "tool/supervisor/not_run.hpp"
#include "tool/supervisor/test_process.hpp"
#include "tool/supervisor/two_pass_run.hpp"
#include "tool/supervisor/unjournalled.hpp"
#include "tool/supervisor/worker.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::supervisor {
namespace {

/// A large trace passes through many buffers of up to a few MiB. By default malloc would map and
/// unmap each of them anew.
void keep_large_buffers_on_the_heap() {
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

void add_preload(support::Command& command, RunState& run) {
  command.environment[protocol::early_adapter_variable] = *run.early_adapter;
  replay::preload_early_start(command, run.preload_folder());
  run.has_early_preload = true;
}

void start_sanitizing(const support::Command& command, RunState& run) {
  constexpr std::chrono::hours no_limit(24 * 365);
  run.deadlines.configure(*run.settings);
  run.sanitizing.emplace(*run.settings).run_earlier_tools(command, [&] {
    return run.deadlines.allowance(no_limit);
  });
}

void prepare_restart(support::Command& command, RunState& run) {
  const auto [variables, why] = *std::exchange(run.restart, std::nullopt);
  std::string changes;
  for (const auto& [name, value] : variables) {
    command.environment[name] = value;
    changes += " with " + name + "=" + value;
  }
  const std::string note = "going on in a fresh process" + changes + ", because " + why;
  os::say(STDOUT_FILENO, note);
  if (!variables.empty()) command.environment[protocol::restart_note_variable] = note;
  run.progress.process_restarts();
  command.argv = run.driver->for_resume(command.argv, run.progress.seed());
}

/// CTest needs no summary of one case. A process for it would run main() and the global set-up
/// again, which may overwrite the logs that explain the failure.
bool is_finished_ctest_case(const RunState& run) {
  const Progress& progress = run.progress;
  return settings::CtestRun::current() && progress.selected_cases().size() == 1 &&
         progress.cases_left().empty() && progress.resume().iterations == 1 &&
         !run.driver->may_write_report(run.invocation.arguments);
}

bool should_resume(const ProcessEnd& end, const RunState& run) {
  // A lone case that exits without an error keeps its exit code, and has no summary to wait for.
  const bool exited_well = end.exit.ok() || run.means_skip(end.exit);
  if (exited_well && run.progress.selected_cases().size() <= 1) return false;
  return end.resumable && !end.asked_to_end && run.progress.can_resume() &&
         !is_finished_ctest_case(run);
}

/// Starts the program, and starts it again for the remaining cases whenever its process ends early.
/// `command` is left as a further process would need it.
RunEnd run_all_cases(support::Command& command, RunState& run) {
  RunEnd run_end;
  while (true) {
    if (run.needs_preload()) add_preload(command, run);
    if (run.needs_sanitizer()) start_sanitizing(command, run);
    ProcessEnd end = TestProcess(command, run).watch();
    if (run.needs_preload() || run.needs_sanitizer()) continue;
    if (run.restart && !end.asked_to_end && !support::interrupted()) {
      prepare_restart(command, run);
      continue;
    }
    // The first process of a two-pass program serves only to show that it is one.
    if (run.two_pass_greeting) return run_in_two_passes(command, run);
    run_end.last_exit = end.exit;
    run_end.killed_by_supervisor = end.killed_by_supervisor;
    if (support::interrupted()) end.asked_to_end = true;
    run_end.asked_to_end = end.asked_to_end;
    report_cases_of_ended_suite(end, run);
    if (!should_resume(end, run)) {
      report_cases_after_last_process(end, run);
      break;
    }

    if (!end.exit.ok() && !run.means_skip(end.exit)) {
      run.progress.note_failure_outside_exit_code();
      if (!end.killed_by_supervisor) run_end.earlier_crash = end.exit;
    }
    if (run.progress.resume().summary_only) {
      report_cases_after_stop(run);
    } else {
      os::say(STDOUT_FILENO, "starting a fresh process for any remaining cases and the summary");
    }
    command.argv = run.driver->for_resume(command.argv, run.progress.seed());
  }
  run_end.cases_run = run.progress.cases_run();
  run_end.failure_outside_exit_code = run.progress.failure_outside_exit_code();
  return run_end;
}

/// Names the end of a process after the cases that it was to run, so that the results of the many
/// processes of one program stay apart.
std::string name_of_exit(const os::Strings& cases) {
  if (cases.empty()) return "(exit)";
  const std::string last = cases.size() > 1 ? ".." + cases.back() : "";
  return cases.front() + last + " (exit)";
}

/// A sanitizer, main() or an exit handler can fail the process although every case has passed. A
/// summary that is made from the results would then be green.
void report_unexplained_exit(const RunEnd& end, RunState& run) {
  const support::Exit& exit = end.last_exit;
  if (!run.settings || run.driver->program_is_the_case()) return;
  if (exit.ok() || run.means_skip(exit) || end.killed_by_supervisor || end.asked_to_end) return;
  if (run.progress.explains(exit, *run.driver) || (run.has_workers && exit.code == 1)) return;
  const std::string name = name_of_exit(run.progress.selected_cases());
  const std::string what_happened = "the process ended with " + exit.describe() +
                                    ", which no case's result explains; its output may say why";
  UnjournalledResults(run).add_failed_exit(name, what_happened);
  os::say(STDOUT_FILENO, what_happened);
}

/// An exit handler that one case has registered can replace the exit code of the whole batch, which
/// in a process of its own would have hidden no other case's failure.
void fail_batch_with_failures(RunEnd& end, const RunState& run) {
  if (!run.stands_for_many_tests() || !run.progress.anything_went_wrong()) return;
  const support::Exit exit = exit_status_of(end);
  if (!exit.ok() && !run.means_skip(exit)) return;
  os::say(
      STDOUT_FILENO,
      "the batch fails for the failures above, although its process ended with " + exit.describe());
  end.last_exit = {.code = 1};
}

/// The framework has reported a leaking case as passed, so one more process, which runs no case,
/// corrects its summary and its report file.
void fail_for_leaks(const support::Command& command, RunEnd& end, RunState& run) {
  const auto failed = confirm_leaks(run.leak_suspects, run, end.asked_to_end);
  if (failed.empty()) return;
  end.failure_outside_exit_code = true;
  for (const auto& scope : failed) run.progress.case_failed_afterwards(scope);
  run.progress.stop_running_cases("");
  os::say(STDOUT_FILENO, "starting a fresh process for the corrected summary");
  TestProcess(command, run).watch();
}

/// Under CTest this is left to the step that follows the last test.
void trim_artifact_folder(const RunState& run) {
  if (run.bytes_written == 0 || settings::CtestRun::current()) return;
  ctest::trim_if_due(ctest::UsedFolder::of(*run.settings), run.bytes_written,
                     settings::this_origin(*run.settings, run.invocation.arguments));
}

}  // namespace

Supervised supervise(support::Command command, bool inject) {
  os::reserve_standard_streams();
  keep_large_buffers_on_the_heap();
  support::hold_signals();
  ctest::learn_of_own_test();
  RunState run;
  if (inject) run.injection.emplace(command, run.preload_folder());
  // The adapter of a program that is not attached comes with the preloaded library.
  if (command.environment.contains(protocol::cases_variable))
    replay::preload_if_needed(command, run.preload_folder());
  std::optional<Worker> worker;
  if (run.lost_cases) worker.emplace(run);

  RunEnd end = run_all_cases(command, run);
  if (worker) worker->report_end(end.last_exit);
  report_unexplained_exit(end, run);
  fail_for_leaks(command, end, run);
  if (!end.asked_to_end) explain_failures(run);
  fail_batch_with_failures(end, run);
  const support::Exit exit = exit_status_of(end);

  run.console.print_ctest_tags();
  trim_artifact_folder(run);
  return {.exit = exit,
          .asked_to_end = end.asked_to_end,
          .greeted = run.settings || run.library_of_other_release,
          .is_one_case = run.is_injected(),
          .cases_run = end.cases_run};
}

int Supervised::end_as_program() const {
  if (exit.signal != 0) support::die_by(exit.signal);
  return exit.code;
}

}  // namespace gpuharness::supervisor
