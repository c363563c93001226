#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "common/protocol/shake_passes.hpp"

namespace gpuharness::replay {

/// A journal::Disturbance with its texts.
struct ShakenStep : journal::Disturbance {
  std::string kernel;  ///< The demangled name.
  std::string host_stack;
};

/// What came of one shaken replay.
struct Trial {
  bool failed = false;
  std::vector<ShakenStep> steps;
  protocol::Conflicts conflicts;
};

/// Runs a replay. It may throw, which ends the reduction.
using RunTrial = std::function<Trial(const protocol::pass::Reshake&)>;

/// The least shaking with which a case still fails.
struct Reduction {
  enum class Outcome {
    fails_unshaken,
    does_not_recur,
    is_unsteady,        ///< The same step failed the case in one replay and not in another.
    needs_kinds,        ///< `kinds` is all that is known.
    needs_no_step,      ///< The studied kind fails the case even if it applies nothing.
    needs_one_step,     ///< `step` is enough, and the case passes without it.
    needs_earlier_step  ///< What the studied kind did before the case began is enough.
  };

  Outcome outcome = Outcome::does_not_recur;
  std::set<settings::Shake> kinds;
  settings::Shake studied = settings::Shake::bounds;
  ShakenStep step{};

  /// For `streams`: the case fails once this has run ahead of `step`, and passes until then.
  std::optional<ShakenStep> overtaker;
  /// It is the host code after `overtaker`, and not that operation, which must not run ahead.
  bool host_overtakes = false;

  /// For `warps`: the conflicts of that launch, the likeliest causes first.
  protocol::Conflicts conflicts;
  /// Logging conflicts changes the timing, so there may be no failing or no passing log.
  bool orders_were_compared = false;
  /// So many of them came in that order in the failing log, and never in the passing one.
  std::size_t reordered_conflicts = 0;
};

/// Reduces a failure that was seen with `kinds` of shaking, by experiment alone.
Reduction reduce_shaking(const std::set<settings::Shake>& kinds, const RunTrial& run);

}  // namespace gpuharness::replay
