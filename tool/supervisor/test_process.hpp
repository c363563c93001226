#pragma once

#include <optional>
#include <string>

#include "tool/replay/live_debugging.hpp"
#include "tool/replay/supervised_child.hpp"
#include "tool/supervisor/children.hpp"
#include "tool/supervisor/live_journal.hpp"
#include "tool/supervisor/process_end.hpp"
#include "tool/supervisor/reconnection.hpp"
#include "tool/supervisor/run_state.hpp"

namespace gpuharness::supervisor {

/// One test process under supervision. This class relays signals to it, follows its journal,
/// answers its messages, and kills it after a fault or at a deadline. The answers to the messages
/// are in test_process_messages.cpp.
class TestProcess {
 public:
  /// Starts the process. support::hold_signals() must have been called.
  TestProcess(support::Command command, RunState& run);

  /// Returns when the process has ended and all of its artifacts are made.
  ProcessEnd watch();

 private:
  support::Child& child() { return *process_.child; }
  void serve_until_exit();
  void serve_waiting_messages();
  bool accept_reconnection();
  void relay_signals();
  void accept_injected_caller();
  void admit_child(os::Channel caller);
  void check_deadlines();
  protocol::HangEvidence evidence_of_hang();
  void kill();
  results::ProcessFate fate(const support::Exit& exit) const;
  void finish_journal(const support::Exit& exit);
  void end_unrecorded_case(const support::Exit& exit);

  void serve_message();
  void dispatch(const std::string& message);
  void leave_unrecorded(const protocol::VersionMismatch& mismatch);
  void on_hello(const protocol::Hello& hello);
  bool may_answer_before_writing(const std::string& case_name) const;
  void on_case_ended(protocol::CaseEnded ended);
  void on_unrecorded_case(protocol::CaseResult reported);
  void on_fault_outside_case();
  void on_restart_request(protocol::RestartRequest request);
  void on_stop_request(const protocol::StopRequest& request);

  void diagnose_and_report(results::JudgedScope& scope, bool may_open_debugger);
  results::JudgedScope report_unrecorded(const std::string& name,
                                         const std::optional<protocol::CaseResult>& reported,
                                         const results::ProcessFate& fate);
  void report_unannounced(LiveJournal::Scopes scopes, bool process_has_ended);

  RunState& run_;
  os::Fd signals_;
  /// There is none until the process has greeted, or if there is nowhere to put one.
  std::optional<LiveJournal> journal_;
  std::string why_no_journal_;
  bool is_followed_ = false;  ///< The process has been welcomed, and reports its progress.
  std::optional<Reconnection> reconnection_;
  Children children_;
  replay::SupervisedChild process_;
  replay::LiveSession live_session_;  ///< That of the current case.
  std::optional<results::ProcessFate> fate_at_deadline_;
  bool killed_ = false;
  bool asked_to_end_ = false;
};

}  // namespace gpuharness::supervisor
