#pragma once

#include <optional>

#include "tool/supervisor/inquest.hpp"
#include "tool/supervisor/recording.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::supervisor {

struct ProcessEnd {
  support::Exit exit;
  bool by_us = false;      ///< After a fault, or at a deadline.
  bool wanted = false;     ///< By a signal that asks a process to end.
  bool resumable = false;  ///< It ended early, and not because the user wanted that.
};

/// One test process under supervision: relays signals to it, answers it, and ends it if need be.
class TestProcess {
 public:
  /// Starts it. support::hold_signals() must have been called.
  TestProcess(support::Command command, RunState& run);

  /// Returns when it has ended and its artifacts are made.
  ProcessEnd watch();

 private:
  void relay_signals();
  void answer_injection();
  void serve_message();
  void welcome(const protocol::Hello& hello);
  void case_ended(protocol::CaseEnded ended);
  void faulted();
  void check_deadlines();
  void kill();
  void conclude(Recording::Batch batch, bool process_is_over);
  results::Ending natural_ending(const support::Exit& exit) const;

  RunState& run_;
  os::Fd signals_;
  os::Channel channel_;
  os::Channel alarm_;
  std::optional<Recording> recording_;
  std::optional<support::Child> child_;
  replay::LiveSession live_;
  std::optional<results::Ending> forced_ending_;
  bool killed_ = false;
  bool asked_to_end_ = false;
};

}  // namespace gpuharness::supervisor
