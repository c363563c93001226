#pragma once

#include <optional>

#include "common/os/process.hpp"
#include "tool/supervisor/inquest.hpp"
#include "tool/supervisor/recording.hpp"

namespace gpuharness::cli {

struct ProcessEnd {
  os::Exit exit;
  bool by_us = false;      ///< After a fault, or at a deadline.
  bool wanted = false;     ///< By a signal that asks a process to end.
  bool resumable = false;  ///< It ended early, and not because the user wanted that.
};

/// One test process under supervision: relays signals to it, answers it, and ends it if need be.
class TestProcess {
 public:
  /// Starts it. os::hold_signals() must have been called.
  TestProcess(os::Command command, RunState& run);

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
  artifacts::Ending natural_ending(const os::Exit& exit) const;

  RunState& run_;
  os::Fd signals_;
  os::Channel channel_;
  os::Channel alarm_;
  std::optional<Recording> recording_;
  std::optional<os::Child> child_;
  debughooks::LiveSession live_;
  std::optional<artifacts::Ending> forced_ending_;
  bool killed_ = false;
  bool asked_to_end_ = false;
};

}  // namespace gpuharness::cli
