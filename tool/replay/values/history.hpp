#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tool/replay/values/surroundings.hpp"

/// Follows an element back through the copies and kernels that only moved it.
namespace gpuharness::replay {

/// A place that held the value, and the step that put it there.
struct Stay {
  trace::Place place;
  std::string allocation_stack;
  std::string variable;
  trace::Write write;
  std::string why_no_stores;
  /// Where a launch took the value from. An experiment has confirmed it.
  std::optional<MoveSource> moved_from;
};

struct History {
  std::vector<Stay> stays;  ///< The newest comes first, and the value's origin last.
  /// What was left unwritten around the origin after the value came there, and who wrote next to
  /// it.
  std::optional<Gap> gap;
  std::optional<Stay> neighbour;
  /// The origin is a launch that gave the whole buffer one value, which the neighbour's launch then
  /// was to overwrite.
  bool origin_is_fill = false;
  std::string why_incomplete;
};

/// Returns whether a replay that watched the element failed as the survey did.
using Recurs = std::function<bool(const trace::Report&)>;

History history_of(const Element& element, const RunTrace& run, const Recurs& recurs);

/// Runs a watch with the Sanitizer API, or without it if the API ends the process.
std::optional<trace::WatchReport> watch_stores(const RunTrace& run, trace::Watch watch);

}  // namespace gpuharness::replay
