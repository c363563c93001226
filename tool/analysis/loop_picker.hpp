#pragma once

#include <functional>
#include <optional>

#include "common/journal/scope.hpp"

namespace gpuharness::analysis {

/// Chooses the one timed loop that stands for a benchmark.
///
/// Google Benchmark runs each benchmark's loop several times, first to calibrate the number of
/// iterations, and the test process cannot see which run is the measured one. The picker passes on
/// the first loop that goes wrong, or else the last of those with the most iterations. All other
/// scopes pass through unchanged, except the uneventful stretches between two loops.
class LoopPicker {
 public:
  using Receiver = std::function<void(journal::Scope&&)>;

  void accept(journal::Scope&& scope, const Receiver& receive);

  /// Passes on the loop that is held back, if there is one.
  void flush(const Receiver& receive);

 private:
  void keep_if_longest(journal::Scope&& loop);

  std::optional<journal::Scope> best_loop_;  ///< The best loop so far of the current benchmark.
};

}  // namespace gpuharness::analysis
