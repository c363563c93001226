#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/journal/scope.hpp"
#include "common/protocol/passes.hpp"
#include "tool/analysis/kept_memory.hpp"
#include "tool/results/result.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::replay {

/// Which cases a replay runs.
enum class Selection {
  case_alone,
  original_order,     ///< The cases that ran before it too, in case it depends on what they left.
  named_cases_twice,  ///< Two rounds of several cases, none of which is the replay's target.
};

/// One execution of any case in a replay.
struct CaseExecution {
  std::string name;
  journal::ScopeId scope = 0;
  bool ended = false;
  bool passed = false;
  bool freed_older_memory = false;
};

/// What one replay did.
struct ReplayResult {
  Selection selection = Selection::case_alone;
  std::optional<support::Exit> exit;    ///< There is none if the replay ran out of time.
  std::optional<journal::Scope> scope;  ///< There is none if the case never began.
  journal::Names names;
  std::string output;  ///< The secrets of the command line are withheld from it.
  std::vector<CaseExecution> cases;
  analysis::KeptMemory memory;  ///< It is empty unless the pass records allocations.
  bool saw_allocations = false;
  bool is_of_child = false;  ///< The records are those of a child process that faulted.

  bool needs_attention() const { return scope && scope->needs_attention(); }
  bool faulted() const { return scope && scope->fault; }

  /// Such as "with exit code 1; its last line was: ...". The replay must have an `exit`.
  std::string ending() const;

  /// Says why the replay shows nothing about its case: it never got there, or the case was skipped.
  std::optional<std::string> why_case_did_not_run() const;
};

/// Runs a recorded case again in a fresh process, with CUPTI off. It writes no artifacts.
class Replayer {
 public:
  /// All runs of one Replayer share `time_limit`, which is counted from now.
  Replayer(const results::Result& original, const settings::Settings& settings,
           os::Seconds time_limit);

  /// A Replayer for Selection::named_cases_twice. `seed` is the framework's in the first round.
  Replayer(protocol::Invocation invocation, os::Strings cases, std::uint32_t seed,
           const settings::Settings& settings, os::Seconds time_limit);

  os::Seconds time_left() const { return time_limit_ - stopwatch_.elapsed(); }

  /// Whether Selection::original_order would run more than the case alone.
  bool has_earlier_cases() const { return has_earlier_cases_; }

  /// Tells the user that a replay in the original order follows, since that runs other cases too.
  void announce_earlier_cases() const;

  /// The command of a replay, for a caller that starts it in its own way. It is valid until the
  /// next call of any function below. Throws std::runtime_error if the program is gone.
  support::Command command(Selection selection, const protocol::Pass& pass,
                           const std::string& journal = {}) const;

  /// Runs a replay unattended. `wrapper` is the command of a tool to run it under, if any. Throws
  /// std::runtime_error if the program is gone or the user interrupts.
  ReplayResult run(Selection selection, const protocol::Pass& pass,
                   const os::Strings& wrapper = {}) const;

  /// Runs a replay whose journal and output nobody reads, and returns whether it ended in time. It
  /// throws as run() does.
  bool run_unrecorded(Selection selection, const protocol::Pass& pass) const;

  /// Runs the case alone. Unless `recurs` accepts that replay, it tries again in the original
  /// order.
  ReplayResult reproduce(const std::function<bool(const ReplayResult&)>& recurs,
                         const protocol::Pass& pass) const;

 private:
  protocol::CaseRef target_for(Selection selection) const;
  protocol::Invocation invocation_for(Selection selection) const;
  void preload_harness(support::Command& command) const;
  void include_children(protocol::ReplayRequest& request) const;
  void take_faulted_child(ReplayResult& result) const;

  protocol::Invocation invocation_;
  protocol::CaseRef target_;
  bool has_earlier_cases_ = false;
  os::Strings named_cases_;
  std::uint64_t max_events_;
  bool follows_children_ = false;  ///< The recorded fault was in a child process.
  os::Seconds time_limit_;
  os::ScratchDir scratch_;
  os::Stopwatch stopwatch_;
};

/// The command that starts `invocation` on this machine. It has the tool's own environment, less
/// the variables that would change which cases run or how, and plus the recorded variables.
support::Command command_of(const protocol::Invocation& invocation);

}  // namespace gpuharness::replay
