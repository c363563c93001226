#pragma once

#include <optional>
#include <vector>

#include "tool/replay/values/element_search.hpp"

/// What the memory around an element shows about the launch that wrote it, or left it out. The
/// reports here are those of a watch with an inspected step.
namespace gpuharness::replay {

/// A place from which a launch may have moved the element.
struct MoveSource {
  trace::Place place;
  /// The launch copied the element and its neighbours to the same indices, as counted from where
  /// its arguments point.
  bool has_same_index = false;
  /// Where the same buffer held the value that the assertion expected.
  std::optional<std::uint64_t> expected_at;
};

/// The places that held the element's value before the inspected launch, the likeliest first. There
/// are none unless their buffer also held all else that the launch wrote near the element.
std::vector<MoveSource> possible_sources(const trace::WatchReport& report, std::uint64_t offset,
                                         const Element& element);

bool changed_nothing_around(const trace::WatchReport& report, std::uint64_t offset);

/// Whether the inspected launch left one and the same value all around the element.
bool is_filled(const trace::WatchReport& report, std::uint64_t offset);

/// The offsets around an element that nothing has written since the element itself was written.
struct Gap {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t neighbour = 0;  ///< The written element at the nearer edge.
  bool may_be_wider = false;    ///< It reaches the edge of what was compared.
};

/// Gives nothing if no other element was written either.
std::optional<Gap> gap_around(const trace::WatchReport& report, std::uint64_t offset);

}  // namespace gpuharness::replay
