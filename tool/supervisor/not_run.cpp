#include "tool/supervisor/not_run.hpp"

#include <unistd.h>

#include "tool/supervisor/unjournalled.hpp"

namespace gpuharness::supervisor {
namespace {

void print_not_run(const os::Strings& names, const std::string& why) {
  constexpr std::size_t most_listed = 10;
  std::string text = os::counted(names.size(), "case was", "cases were") + " not run: " + why;
  for (std::size_t i = 0; i < std::min(names.size(), most_listed); ++i) {
    text += "\n  " + os::printable(os::shorten(names[i], 200));
  }
  if (names.size() > most_listed) {
    text += "\n  and " + std::to_string(names.size() - most_listed) + " more";
  }
  os::say(STDOUT_FILENO, text);
}

void report_not_run(const os::Strings& names, const std::string& why, bool fails, RunState& run) {
  if (names.empty()) return;
  print_not_run(names, why);
  UnjournalledResults results(run);
  for (const std::string& name : names) {
    results.add_case_not_run(name, why, fails);
    run.progress.case_not_run(name, "the case was not run: " + why, fails);
  }
}

/// Set-up that exits with 0, or with the test's skip code, has chosen not to run its cases, and the
/// run keeps the verdict that it has without the harness. A batch does not, because CTest would
/// take its one exit code for the verdicts of many tests. It does if main() returns before it has
/// started the framework, since that cannot depend on which cases are selected.
bool setup_may_exit(const ProcessEnd& end, const RunState& run) {
  const bool stands_for_many = run.stands_for_many_tests() && run.progress.framework_has_begun();
  return (end.exit.ok() || run.means_skip(end.exit)) && !end.asked_to_end && !stands_for_many;
}

}  // namespace

void report_cases_passed_over(RunState& run) {
  report_not_run(run.progress.cases_left(),
                 "the framework left it out, as it does when global set-up skips or fails, or when "
                 "it stops early",
                 /*fails=*/false, run);
}

void report_cases_of_ended_suite(const ProcessEnd& end, RunState& run) {
  if (run.progress.phase() != protocol::Phase::suite_set_up || end.asked_to_end) return;
  const std::string suite = run.progress.phase_name();
  os::Strings names = run.progress.cases_left();
  std::erase_if(names,
                [&](const std::string& name) { return !protocol::is_in_suite(name, suite); });
  if (names.empty()) return;
  report_not_run(names, "the process " + end.describe() + " in the set-up of " + suite,
                 !setup_may_exit(end, run), run);
}

void report_cases_after_stop(RunState& run) {
  const std::string& reason = run.progress.reason_to_stop();
  // GoogleTest itself skips the cases that follow a failure under --gtest_fail_fast.
  report_not_run(run.progress.cases_left(),
                 reason.empty() ? "the run is set to stop at its first failure" : reason,
                 /*fails=*/!reason.empty(), run);
}

void report_cases_after_last_process(const ProcessEnd& end, RunState& run) {
  const os::Strings names = run.progress.cases_left();
  if (names.empty()) return;
  const std::string interrupted = "the run was asked to end";
  if (end.asked_to_end && !run.settings->batch) {
    // Whoever presses Ctrl-C does not want to wait for a file about each of many thousand cases.
    print_not_run(names, interrupted);
    return run.progress.note_failure_outside_exit_code();
  }
  const bool in_global_setup = run.progress.cases_run() == 0;
  std::string why = "the process " + end.describe();
  why += in_global_setup ? " before its first case" : ", and no other could take its place";
  report_not_run(names, end.asked_to_end ? interrupted : why,
                 !(in_global_setup && setup_may_exit(end, run)), run);
}

}  // namespace gpuharness::supervisor
