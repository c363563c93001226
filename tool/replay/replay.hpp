#pragma once

#include <optional>

#include "common/journal/scope.hpp"
#include "common/os/process.hpp"
#include "common/protocol/messages.hpp"
#include "tool/results/result.hpp"

namespace gpuharness::debughooks {

/// How much of the original run a replay repeats.
enum class Reach { alone, twice, original_order };

/// What a replay did.
struct Rehearsal {
  Reach reach = Reach::alone;
  std::optional<os::Exit> exit;       ///< None if it was ended at the time limit.
  std::optional<trace::Scope> scope;  ///< None if the case never began.
  trace::Names names;
  std::string output;
  std::set<std::uint64_t> released_later;  ///< Addresses, by tear-down and static destructors.

  bool eventful() const { return scope && scope->eventful(); }
};

/// Runs a recorded case again in a fresh process, with CUPTI off. It leaves the artifacts alone.
class Replayer {
 public:
  Replayer(const artifacts::Result& original, const config::Settings& settings);

  /// Throws std::runtime_error if the program is gone.
  os::Command command(Reach reach, protocol::Plan plan) const;
  os::Seconds time_left() const { return settings_.replay_limit - watch_.elapsed(); }
  bool can_widen() const { return target_.earlier_cases > 0; }

  /// Runs unattended, under the tool in `wrapper` if there is one. All runs of one Replayer share
  /// the time limit.
  Rehearsal run(Reach reach, protocol::Plan plan = {}, const os::Strings& wrapper = {}) const;

  /// Runs the case alone and, unless `recurs` accepts that, after the cases that ran before it.
  Rehearsal reproduce(const std::function<bool(const Rehearsal&)>& recurs,
                      const protocol::Plan& plan = {}) const;

 private:
  config::CaseRef target_for(Reach reach) const;

  config::Invocation invocation_;
  config::CaseRef target_;
  config::Settings settings_;
  os::ScratchDir scratch_;
  os::Stopwatch watch_;
};

}  // namespace gpuharness::debughooks
