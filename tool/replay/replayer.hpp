#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "common/journal/scope.hpp"
#include "common/protocol/passes.hpp"
#include "tool/results/result.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::replay {

/// Which cases a replay runs.
enum class Selection {
  case_alone,
  case_twice,      ///< The second execution is the one that is looked at.
  original_order,  ///< The cases that ran before it too, in case it depends on what they left.
};

/// What one replay did.
struct ReplayResult {
  Selection selection = Selection::case_alone;
  std::optional<support::Exit> exit;    ///< There is none if the replay ran out of time.
  std::optional<journal::Scope> scope;  ///< There is none if the case never began.
  journal::Names names;
  std::string output;
  /// The addresses that were freed after the case, by tear-down and static destructors.
  std::set<std::uint64_t> released_later;

  bool needs_attention() const { return scope && scope->needs_attention(); }
  bool faulted() const { return scope && scope->fault; }
};

/// Runs a recorded case again in a fresh process, with CUPTI off. It writes no artifacts.
class Replayer {
 public:
  /// All runs of one Replayer share `time_limit`, which is counted from now.
  Replayer(const results::Result& original, const settings::Settings& settings,
           os::Seconds time_limit);

  os::Seconds time_left() const { return time_limit_ - stopwatch_.elapsed(); }

  /// Whether Selection::original_order would run more than the case alone.
  bool has_earlier_cases() const { return target_.earlier_cases > 0; }

  /// The command of a replay, for a caller that starts it in its own way. It is valid until the
  /// next call of any function below. Throws std::runtime_error if the program is gone.
  support::Command command(Selection selection, const protocol::Pass& pass,
                           const std::string& journal = {}) const;

  /// Runs a replay unattended. `wrapper` is the command of a tool to run it under, if any. Throws
  /// std::runtime_error if the program is gone or the user interrupts.
  ReplayResult run(Selection selection, const protocol::Pass& pass,
                   const os::Strings& wrapper = {}) const;

  /// Runs the case alone. Unless `recurs` accepts that replay, it tries again in the original
  /// order.
  ReplayResult reproduce(const std::function<bool(const ReplayResult&)>& recurs,
                         const protocol::Pass& pass) const;

 private:
  protocol::CaseRef target_for(Selection selection) const;
  protocol::Invocation invocation_for(Selection selection) const;
  void preload_harness(support::Command& command) const;

  protocol::Invocation invocation_;
  protocol::CaseRef target_;
  std::uint64_t max_events_;
  os::Seconds time_limit_;
  os::ScratchDir scratch_;
  os::Stopwatch stopwatch_;
};

/// The command that starts `invocation` on this machine. It has the tool's own environment, less
/// the variables that would change which cases run or how, and plus the recorded variables.
support::Command command_of(const protocol::Invocation& invocation);

}  // namespace gpuharness::replay
