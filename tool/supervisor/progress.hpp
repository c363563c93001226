#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/protocol/messages.hpp"
#include "tool/frameworks/driver.hpp"
#include "tool/results/judged_scope.hpp"

namespace gpuharness::supervisor {

/// How far a run has come, across all of its processes. When one ends early, the next is given the
/// results so far. It then runs only the remaining cases, and still reports on them all.
class Progress {
 public:
  void process_began();
  /// The process was ended at its own request, so the next one continues the run in any case.
  void process_restarts() { process_advanced_ = true; }
  void iteration_began(const protocol::IterationBegan& began);
  /// The names stand in for the framework's selection, should the process end before it makes one.
  void expect_cases(os::Strings names);
  bool framework_has_begun() const { return framework_has_begun_; }
  void case_selected(std::string name) { resume_.selected.push_back(std::move(name)); }
  void iteration_ended() { inside_iteration_ = false; }
  void phase_began(const protocol::PhaseBegan& began) { phase_ = began; }

  /// `reported` is what the framework said of the case, if its process lived that long.
  /// `properties` are those that the harness adds to the framework's report.
  void case_ended(const results::JudgedScope& scope, std::optional<protocol::CaseResult> reported,
                  const os::Variables& properties);

  /// A case will not be run. The framework is to report it as failed, or else as skipped.
  void case_not_run(const std::string& name, const std::string& why, bool fails);

  /// A case that the framework has reported as passed has failed after all.
  void case_failed_afterwards(const results::JudgedScope& scope);

  /// A set-up or tear-down failed, faulted, hung or crashed.
  void setup_failed(const results::JudgedScope& scope, bool ended_the_process);

  /// Says why the set-up of a case that is a suite of its own has failed, or gives an empty text.
  std::string failure_of_own_set_up(const std::string& name) const;

  /// Lets no further case run, so that a next process only prints the summary. Unless `why` is
  /// empty, it is reported there as a failure.
  void stop_running_cases(const std::string& why);

  protocol::Phase phase() const { return phase_.phase; }

  /// The name of the suite or case to which the phase belongs.
  const std::string& phase_name() const { return phase_.name; }
  bool inside_iteration() const { return inside_iteration_; }

  /// All cases of the run, and those of them that the current iteration has not dealt with.
  const os::Strings& selected_cases() const { return resume_.selected; }
  os::Strings cases_left() const;

  /// Whether a fresh process would get further than the last one did.
  bool can_resume() const;

  /// What was given to stop_running_cases().
  const std::string& reason_to_stop() const { return reason_to_stop_; }

  /// Whether a result of this run accounts for a process that ends in this way.
  bool explains(const support::Exit& exit, const frameworks::Driver& driver) const;

  /// What to tell the next process, and the random seed of the iteration that it continues.
  const protocol::Resume& resume() const { return resume_; }
  std::uint32_t seed() const { return iteration_.seed; }

  /// Whether something failed that the exit code of the last process may not show.
  bool failure_outside_exit_code() const { return failure_outside_exit_code_; }
  void note_failure_outside_exit_code() { failure_outside_exit_code_ = true; }

  /// Whether any case, set-up or tear-down of the run has failed.
  bool anything_went_wrong() const { return anything_went_wrong_; }
  void note_failure_outside_case() { anything_went_wrong_ = true; }

  /// How many cases have ended in the current process.
  std::uint64_t cases_of_process() const { return cases_of_process_; }

  /// The count includes the cases that were reported as not run.
  std::uint64_t cases_run() const { return cases_run_; }

 private:
  void add_case(protocol::CaseResult result);
  void note_outcome(const results::JudgedScope& scope);

  std::string reason_to_stop_;
  protocol::CaseResult failed_set_up_;
  std::size_t resumes_in_iteration_ = 0;
  bool framework_has_begun_ = false;
  bool inside_iteration_ = false;
  bool anything_went_wrong_ = false;
  bool process_died_in_a_scope_ = false;
  protocol::Resume resume_;
  protocol::IterationBegan iteration_;
  protocol::PhaseBegan phase_;
  /// The current process has got past a case or a suite, which the next one will therefore skip.
  bool process_advanced_ = false;
  bool failure_outside_exit_code_ = false;
  std::uint64_t cases_run_ = 0;
  std::uint64_t cases_of_process_ = 0;
};

}  // namespace gpuharness::supervisor
