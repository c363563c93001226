#pragma once

#include <algorithm>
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
  bool saw_launches = false;  ///< Kernels ran while the value was there.
  /// An earlier launch that had left the same value there, so that `write` changed nothing.
  std::optional<trace::Write> last_change;
  /// Where a launch took the value from. An experiment has confirmed it.
  std::optional<MoveSource> moved_from;
};

/// A launch that wrote next to the value during one of its stays, and left the value as it was.
struct Omission {
  std::size_t stay = 0;
  Gap gap;
  trace::Write write;  ///< That of the gap's neighbour.
  /// No kernel had computed the value. At most one had filled the whole buffer with it.
  bool is_unwritten = false;
};

struct History {
  std::vector<Stay> stays;  ///< The newest comes first, and the value's origin last.
  std::optional<Omission> omission;
  /// If it is set, this is the history of that byte of the element. The element's last writer
  /// stored only other bytes, which are right.
  std::optional<std::uint64_t> byte;
  std::string why_incomplete;

  /// It is false for a value that the host made, and that no kernel was seen to pass over.
  bool involves_kernel() const {
    const auto is_launch = [](const Stay& stay) {
      return stay.write.kind == trace::Write::Kind::launch;
    };
    return omission || !why_incomplete.empty() ||
           std::any_of(stays.begin(), stays.end(), is_launch);
  }
};

/// Returns whether a replay that watched the element failed as the survey did.
using Recurs = std::function<bool(const trace::Report&)>;

History history_of(const Element& element, const RunTrace& run, const Recurs& recurs);

/// The first byte of an integer that is wrong, if `write` was seen to store only bytes that are
/// right.
std::optional<std::uint64_t> wrong_byte_left_by(const trace::Write& write, const Element& element);

/// Runs a watch with the Sanitizer API, or without it if the API ends the process.
std::optional<trace::Report> watch_stores(const RunTrace& run, trace::Watch watch);

}  // namespace gpuharness::replay
