#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/protocol/messages.hpp"
#include "tool/results/judged_scope.hpp"

namespace gpuharness::supervisor {

/// How far a run has come, across all of its processes. When one ends early, the next is given the
/// results so far. It then runs only the remaining cases, and still reports on them all.
class Progress {
 public:
  void process_began();
  void iteration_began(const protocol::IterationBegan& began);
  void phase_began(const protocol::PhaseBegan& began) { phase_ = began; }

  /// `reported` is what the framework said of the case, if its process lived that long.
  /// `properties` are those that the harness adds to the framework's report.
  void case_ended(const results::JudgedScope& scope, std::optional<protocol::CaseResult> reported,
                  const os::Variables& properties);

  /// A case has ended of which the journal holds nothing, so the framework's report is all there
  /// is.
  void unrecorded_case_ended(protocol::CaseResult reported);

  /// A set-up or tear-down failed, faulted, hung or crashed.
  void setup_failed(const results::JudgedScope& scope, bool ended_the_process);

  /// Lets no further case run, so that a next process only prints the summary. Unless `why` is
  /// empty, it is reported there as a failure.
  void stop_running_cases(const std::string& why);

  protocol::Phase phase() const { return phase_.phase; }

  /// Whether a fresh process would get further than the last one did.
  bool can_resume() const { return process_advanced_ && phase() != protocol::Phase::program; }

  /// What to tell the next process, and the random seed of the iteration that it continues.
  const protocol::Resume& resume() const { return resume_; }
  std::uint32_t seed() const { return iteration_.seed; }

  /// Whether something failed that the exit code of the last process may not show.
  bool failure_outside_exit_code() const { return failure_outside_exit_code_; }
  std::uint64_t cases_run() const { return cases_run_; }

 private:
  void add_case(protocol::CaseResult result);

  protocol::Resume resume_;
  protocol::IterationBegan iteration_;
  protocol::PhaseBegan phase_;
  /// The current process has got past a case or a suite, which the next one will therefore skip.
  bool process_advanced_ = false;
  bool failure_outside_exit_code_ = false;
  std::uint64_t cases_run_ = 0;
};

}  // namespace gpuharness::supervisor
