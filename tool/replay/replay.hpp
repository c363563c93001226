#pragma once

#include <optional>

#include "common/journal/scope.hpp"
#include "common/protocol/messages.hpp"
#include "common/protocol/passes.hpp"
#include "tool/results/result.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::replay {

/// How much of the original run a replay repeats.
enum class Reach { alone, twice, original_order };

/// What a replay did.
struct ReplayResult {
  Reach reach = Reach::alone;
  std::optional<support::Exit> exit;    ///< None if it was ended at the time limit.
  std::optional<journal::Scope> scope;  ///< None if the case never began.
  journal::Names names;
  std::string output;
  std::set<std::uint64_t> released_later;  ///< Addresses, by tear-down and static destructors.

  bool needs_attention() const { return scope && scope->needs_attention(); }
};

/// Runs a recorded case again in a fresh process, with CUPTI off. It leaves the artifacts alone.
class Replayer {
 public:
  Replayer(const results::Result& original, const settings::Settings& settings);

  /// Throws std::runtime_error if the program is gone.
  support::Command command(Reach reach, const protocol::Pass& pass,
                           const std::string& journal = {}) const;
  os::Seconds time_left() const { return settings_.replay_limit - watch_.elapsed(); }
  bool can_widen() const { return target_.earlier_cases > 0; }

  /// Runs unattended, under the tool in `wrapper` if there is one. All runs of one Replayer share
  /// the time limit.
  ReplayResult run(Reach reach, const protocol::Pass& pass = {},
                   const os::Strings& wrapper = {}) const;

  /// Runs the case alone and, unless `recurs` accepts that, after the cases that ran before it.
  ReplayResult reproduce(const std::function<bool(const ReplayResult&)>& recurs,
                         const protocol::Pass& pass = {}) const;

 private:
  protocol::CaseRef target_for(Reach reach) const;

  protocol::Invocation invocation_;
  protocol::CaseRef target_;
  settings::Settings settings_;
  os::ScratchDir scratch_;
  os::Stopwatch watch_;
};

}  // namespace gpuharness::replay
