#pragma once

#include "common/protocol/messages.hpp"
#include "tool/results/recorder.hpp"

namespace gpuharness::supervisor {

/// How far a run has come, across its processes, and what the next process has to be told.
class Progress {
 public:
  void process_began();
  void iteration_began(const protocol::IterationBegan& began);
  void phase_began(const protocol::PhaseBegan& began);

  /// `outcome` is what the framework reported, if the case got as far as that.
  void case_ended(const results::Recorded* recorded, std::optional<protocol::CaseResult> outcome,
                  const protocol::Verdict& verdict);

  /// Set-up or tear-down failed, faulted, hung or crashed. `fatal` is whether it ends the process.
  void setup_failed(const results::Recorded& recorded, bool fatal);

  /// No further case may run.
  void give_up(const std::string& why);

  protocol::Phase phase() const { return phase_.phase; }

  /// Whether a fresh process would get further than the last one did.
  bool can_resume() const { return advanced_ && phase() != protocol::Phase::program; }
  const protocol::Resume& resume() const { return resume_; }
  std::uint32_t seed() const { return iteration_.seed; }

  /// Whether something failed that the last process's exit code may not show. Otherwise that code
  /// stands, even if a program's own main() chooses to ignore failures.
  bool failed_unseen() const { return failed_unseen_; }
  std::uint64_t cases_run() const { return cases_run_; }

 private:
  protocol::Resume resume_;
  protocol::IterationBegan iteration_;
  protocol::PhaseBegan phase_;
  bool advanced_ = false;
  bool failed_unseen_ = false;
  std::uint64_t cases_run_ = 0;
};

}  // namespace gpuharness::supervisor
