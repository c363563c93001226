#pragma once

#include <functional>
#include <optional>

#include "common/journal/scope.hpp"

namespace gpuharness::analysis {

/// Google Benchmark runs a loop many times over, and nothing tells a calibration from the rest.
/// This lets through one run of each benchmark: the first that goes wrong, or else the longest.
/// Other scopes pass unchanged, except the uneventful stretches between loops.
class LoopPicker {
 public:
  using Receiver = std::function<void(journal::Scope&&)>;

  void accept(journal::Scope&& scope, const Receiver& receive);
  void flush(const Receiver& receive);

 private:
  std::optional<journal::Scope> held_;
};

}  // namespace gpuharness::analysis
