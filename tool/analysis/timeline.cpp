#include "tool/analysis/timeline.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "tool/analysis/capture_state.hpp"

namespace gpuharness::analysis {
namespace {

Track thread_track(std::uint32_t thread) { return {.id = thread}; }

Track stream_track(std::uint32_t device, std::uint32_t stream) {
  return {.on_device = true, .device = device, .id = stream};
}

/// The end times of the slices that are open in one lane, outermost first.
using OpenSlices = std::vector<std::uint64_t>;

/// Closes the slices of a lane that end before `slice` starts, and returns whether it then fits.
bool fits_into_lane(OpenSlices& open, const Slice& slice, bool may_nest) {
  while (!open.empty() && open.back() < slice.start) open.pop_back();
  if (open.empty()) return true;
  // assign_lanes() may have shortened each level of nesting by a nanosecond.
  const std::uint64_t untrimmed_end = open.back() + open.size();
  return may_nest && slice.start < open.back() && slice.end < untrimmed_end;
}

class TimelineBuilder {
 public:
  explicit TimelineBuilder(const journal::Scope& scope)
      : scope_(scope), scope_end_(scope.end ? scope.end->time : scope.last_time) {
    timeline_.origin = scope.begin ? scope.begin->time : 0;
  }

  Timeline build() && {
    if (scope_.begin) {
      add(thread_track(scope_.begin->thread), timeline_.origin, scope_end_, SliceKind::scope, 0);
    }
    add_nvtx_ranges();
    if (!scope_.overflow) {
      add_calls();
      add_device_work();
      if (launches_without_record(scope_) > 0) add_launches_without_record();
    }
    for (auto& [track, slices] : unplaced_) assign_lanes(track, std::move(slices));
    return std::move(timeline_);
  }

 private:
  void add(const Track& track, std::uint64_t start, std::uint64_t end, SliceKind kind,
           std::size_t record) {
    unplaced_[track].push_back({timeline_.relative(start), timeline_.relative(std::max(start, end)),
                                kind, static_cast<std::uint32_t>(record)});
  }

  void add_calls() {
    for (std::size_t i = 0; i < scope_.calls.size(); ++i) {
      const auto& call = scope_.calls[i];
      const std::uint64_t end = call.end != 0 ? call.end : scope_end_;
      add(thread_track(call.thread), call.start, end, SliceKind::call, i);
    }
  }

  /// NVTX pairs a push with a pop within a thread and domain, and a start with an end by their id.
  /// A range that is never closed lasts to the end of the scope.
  void add_nvtx_ranges() {
    using journal::RangeEdge;
    const auto& ranges = scope_.ranges;
    std::unordered_map<std::uint64_t, std::uint64_t> end_by_id;
    for (const auto& range : ranges) {
      if (range.edge == RangeEdge::end) end_by_id[range.id] = range.time;
    }
    const auto add_range = [&](std::size_t i, std::uint64_t end) {
      add(thread_track(ranges[i].thread), ranges[i].time, end, SliceKind::range, i);
    };
    std::map<std::pair<std::uint32_t, journal::TextId>, std::vector<std::size_t>> pushed;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      const auto& range = ranges[i];
      auto& stack = pushed[{range.thread, range.domain}];
      if (range.edge == RangeEdge::push) {
        stack.push_back(i);
      } else if (range.edge == RangeEdge::pop && !stack.empty()) {
        add_range(stack.back(), range.time);
        stack.pop_back();
      } else if (range.edge == RangeEdge::start) {
        const auto end = end_by_id.find(range.id);
        add_range(i, end != end_by_id.end() ? end->second : scope_end_);
      }
    }
    for (const auto& [thread_and_domain, stack] : pushed) {
      for (const auto i : stack) add_range(i, scope_end_);
    }
  }

  void add_device_work() {
    std::unordered_map<std::uint32_t, std::uint64_t> call_time_by_correlation;
    if (scope_.tally.untimed > 0) {
      for (const auto& call : scope_.calls) call_time_by_correlation[call.correlation] = call.start;
    }
    for (std::size_t i = 0; i < scope_.work.size(); ++i) {
      const auto& work = scope_.work[i];
      const Track track = stream_track(work.device, work.stream);
      if (work.timed()) {
        add(track, work.start, work.end, SliceKind::work, i);
      } else {
        const std::uint64_t call_time = call_time_by_correlation[work.correlation];
        add(track, call_time, call_time, SliceKind::work, i);
      }
    }
  }

  /// A launch does not name its device, so that is taken from other work on the same stream.
  void add_launches_without_record() {
    std::unordered_set<std::uint32_t> delivered;
    std::map<std::uint32_t, std::uint32_t> device_by_stream;
    for (const auto& work : scope_.work) {
      delivered.insert(work.correlation);
      device_by_stream[work.stream] = work.device;
    }
    for (std::size_t i = 0; i < scope_.launches.size(); ++i) {
      const auto& launch = scope_.launches[i];
      if (launch.is_graph != 0 || delivered.contains(launch.correlation)) continue;
      if (scope_.refused.contains(launch.number)) continue;
      add(stream_track(device_by_stream[launch.stream], launch.stream), launch.time, launch.time,
          SliceKind::launch_without_record, i);
    }
  }

  /// Puts each slice of one thread or stream into the first lane in which it fits.
  void assign_lanes(Track track, std::vector<Slice> slices) {
    std::sort(slices.begin(), slices.end(), [](const Slice& a, const Slice& b) {
      return std::tie(a.start, b.end, a.kind, a.record) <
             std::tie(b.start, a.end, b.kind, b.record);
    });
    const auto first_track = timeline_.tracks.size();
    std::vector<OpenSlices> lanes;
    for (auto& slice : slices) {
      std::uint32_t lane = 0;
      while (lane < lanes.size() && !fits_into_lane(lanes[lane], slice, !track.on_device)) ++lane;
      if (lane == lanes.size()) {
        lanes.emplace_back();
        track.lane = lane;
        timeline_.tracks.push_back(track);
      }
      // Viewers add start and length in floating point, and drop a slice that then seems to stick
      // out of its parent. A nested slice therefore ends a nanosecond before the parent does.
      OpenSlices& open = lanes[lane];
      if (!open.empty()) slice.end = std::min(slice.end, open.back() - 1);
      if (slice.end > slice.start) open.push_back(slice.end);
      slice.track = first_track + lane;
      timeline_.slices.push_back(slice);
    }
  }

  const journal::Scope& scope_;
  std::uint64_t scope_end_;
  Timeline timeline_;
  std::map<Track, std::vector<Slice>> unplaced_;  ///< By the first lane of each thread or stream.
};

}  // namespace

std::string track_name(const Track& track, const journal::Names& names) {
  using journal::Labelled;
  std::string label = names.label(track.on_device ? Labelled::stream : Labelled::thread, track.id);
  if (track.on_device && track.child != 0) label.clear();
  if (label.empty() && !track.on_device) label = names.label(Labelled::os_thread, track.id);
  std::string name = (track.on_device ? "stream " : "thread ") + std::to_string(track.id);
  if (!label.empty()) name = label + " (" + name + ")";
  if (track.lane > 0) name += " +" + std::to_string(track.lane);
  return name;
}

Timeline lay_out(const journal::Scope& scope) { return TimelineBuilder(scope).build(); }

}  // namespace gpuharness::analysis
