#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "common/journal/scope.hpp"

/// Arranges the records of a scope in the rows of a timeline, as a trace viewer needs them.
namespace gpuharness::analysis {

/// One row of a timeline. A thread or stream gets further rows, called lanes, for slices that
/// would otherwise partly overlap, since viewers cannot draw that.
struct Track {
  bool on_device = false;
  std::uint32_t device = 0;
  std::uint32_t child = 0;  ///< The scope's child processes are counted from 1.
  std::uint32_t id = 0;     ///< The id of the thread or stream.
  std::uint32_t lane = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): a false alarm on defaulted comparisons.
  std::strong_ordering operator<=>(const Track&) const = default;
};

enum class SliceKind : std::uint8_t {
  scope,
  range,  ///< An NVTX range.
  call,
  work,
  launch_without_record,  ///< A launch for which CUPTI delivered no device record.
};

/// One bar on a track. Its times are nanoseconds from the start of the scope.
struct Slice {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  SliceKind kind = SliceKind::scope;
  std::uint32_t record = 0;  ///< An index into the scope's ranges, calls, work or launches.
  std::uint32_t track = 0;   ///< An index into Timeline::tracks.
};

/// Any two slices on a track are disjoint, except that on the host one may contain the other.
struct Timeline {
  std::uint64_t origin = 0;  ///< The start of the scope on the journal's clock.
  std::vector<Track> tracks;
  /// The host's slices come first. Those of one track are sorted by start, outer before inner.
  std::vector<Slice> slices;

  std::uint64_t relative(std::uint64_t time) const { return time > origin ? time - origin : 0; }
};

/// Gives a name such as "main (thread 12)", or "stream 7 +1" for a second lane.
std::string track_name(const Track& track, const journal::Names& names);

/// Work without times, and launches without a device record, become empty slices at the time of
/// their launch. If the scope has an overflow sink, its calls and device work are left out, because
/// the sink has already written them.
Timeline lay_out(const journal::Scope& scope);

}  // namespace gpuharness::analysis
