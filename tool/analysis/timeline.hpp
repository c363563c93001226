#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/journal/scope.hpp"

namespace gpuharness::analysis {

/// One row of a timeline. Slices that would cross on a thread or stream get further rows.
struct Track {
  bool on_device = false;
  std::uint32_t device = 0;
  std::uint32_t id = 0;  ///< Of the thread or stream.
  std::uint32_t lane = 0;
  std::string name;
};

enum class SliceKind : std::uint8_t { scope, range, call, work, bare_launch };

/// Times are nanoseconds from the start of the scope.
struct Slice {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  SliceKind kind = SliceKind::scope;
  std::uint32_t record = 0;  ///< An index into the scope's ranges, calls, work or launches.
  std::uint32_t track = 0;
};

/// Any two slices on a track are disjoint or, on the host, one holds the other.
struct Timeline {
  std::uint64_t origin = 0;
  std::vector<Track> tracks;
  std::vector<Slice> slices;  ///< By start on each track, outer before inner.

  std::uint64_t relative(std::uint64_t time) const { return time > origin ? time - origin : 0; }
};

/// "main (thread 12)", "stream 7 +1".
std::string track_name(const Track& track, const journal::Names& names);

/// Work without times, and launches without a device record, are drawn empty at their launch.
/// What went to the scope's stream is left out.
Timeline lay_out(const journal::Scope& scope, const journal::Names& names);

}  // namespace gpuharness::analysis
