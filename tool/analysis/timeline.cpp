#include "tool/analysis/timeline.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "tool/analysis/summary.hpp"

namespace gpuharness::analysis {
namespace {

using journal::Labelled;
using journal::RangeEdge;

/// On a device?, device, thread or stream.
using Owner = std::tuple<bool, std::uint32_t, std::uint32_t>;

Owner host(std::uint32_t thread) { return {false, 0, thread}; }

class Builder {
 public:
  Builder(const journal::Scope& scope, const journal::Names& names)
      : scope_(scope), names_(names), end_(scope.end ? scope.end->time : scope.last_time) {
    timeline_.origin = scope.begin ? scope.begin->time : 0;
  }

  Timeline build() && {
    if (scope_.begin) add(host(scope_.begin->thread), timeline_.origin, end_, SliceKind::scope, 0);
    add_ranges();
    if (!scope_.overflow) {
      add_calls();
      add_device_work();
    }
    for (auto& [owner, slices] : by_owner_) place(owner, std::move(slices));
    return std::move(timeline_);
  }

 private:
  void add(const Owner& owner, std::uint64_t start, std::uint64_t end, SliceKind kind,
           std::size_t record) {
    by_owner_[owner].push_back({timeline_.relative(start), timeline_.relative(std::max(start, end)),
                                kind, static_cast<std::uint32_t>(record)});
  }

  void add_calls() {
    for (std::size_t i = 0; i < scope_.calls.size(); ++i) {
      const auto& call = scope_.calls[i];
      add(host(call.thread), call.start, call.end != 0 ? call.end : end_, SliceKind::call, i);
    }
  }

  void add_ranges() {
    const auto& ranges = scope_.ranges;
    std::unordered_map<std::uint64_t, std::uint64_t> end_of_id;
    for (const auto& range : ranges) {
      if (range.edge == RangeEdge::end) end_of_id[range.id] = range.time;
    }
    const auto close = [&](std::size_t i, std::uint64_t end) {
      add(host(ranges[i].thread), ranges[i].time, end, SliceKind::range, i);
    };
    std::map<std::pair<std::uint32_t, journal::TextId>, std::vector<std::size_t>> stacks;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      const auto& range = ranges[i];
      auto& stack = stacks[{range.thread, range.domain}];
      if (range.edge == RangeEdge::push) {
        stack.push_back(i);
      } else if (range.edge == RangeEdge::pop && !stack.empty()) {
        close(stack.back(), range.time);
        stack.pop_back();
      } else if (range.edge == RangeEdge::start) {
        close(i, end_of_id.try_emplace(range.id, end_).first->second);
      }
    }
    for (const auto& [key, stack] : stacks) {
      for (const auto i : stack) close(i, end_);
    }
  }

  void add_device_work() {
    std::unordered_map<std::uint32_t, std::uint64_t> called_at;
    if (scope_.tally.untimed > 0) {
      for (const auto& call : scope_.calls) called_at[call.correlation] = call.start;
    }
    const bool any_missing = undelivered(scope_) > 0;
    std::unordered_set<std::uint32_t> delivered;
    std::map<std::uint32_t, std::uint32_t> device_of_stream;
    for (std::size_t i = 0; i < scope_.work.size(); ++i) {
      const auto& work = scope_.work[i];
      const auto start = work.timed() ? work.start : called_at[work.correlation];
      add({true, work.device, work.stream}, start, work.timed() ? work.end : start, SliceKind::work,
          i);
      if (!any_missing) continue;
      delivered.insert(work.correlation);
      device_of_stream[work.stream] = work.device;
    }
    for (std::size_t i = 0; any_missing && i < scope_.launches.size(); ++i) {
      const auto& launch = scope_.launches[i];
      if (launch.is_graph != 0 || delivered.contains(launch.correlation)) continue;
      if (scope_.refused.contains(launch.number)) continue;
      add({true, device_of_stream[launch.stream], launch.stream}, launch.time, launch.time,
          SliceKind::bare_launch, i);
    }
  }

  Track track_for(const Owner& owner, std::uint32_t lane) const {
    const auto [on_device, device, id] = owner;
    Track track{on_device, device, id, lane};
    track.name = track_name(track, names_);
    return track;
  }

  void place(const Owner& owner, std::vector<Slice> slices) {
    std::sort(slices.begin(), slices.end(), [](const Slice& a, const Slice& b) {
      return std::tie(a.start, b.end, a.kind, a.record) <
             std::tie(b.start, a.end, b.kind, b.record);
    });
    const bool may_nest = !std::get<0>(owner);
    const auto first_track = timeline_.tracks.size();
    std::vector<std::vector<std::uint64_t>> open_ends;  // A stack for each lane.
    for (auto& slice : slices) {
      std::uint32_t lane = 0;
      for (; lane < open_ends.size(); ++lane) {
        auto& ends = open_ends[lane];
        while (!ends.empty() && ends.back() < slice.start) ends.pop_back();
        if (ends.empty()) break;
        // Each level may have been trimmed by a nanosecond, below.
        if (may_nest && slice.start < ends.back() && slice.end < ends.back() + ends.size()) break;
      }
      if (lane == open_ends.size()) {
        open_ends.emplace_back();
        timeline_.tracks.push_back(track_for(owner, lane));
      }
      // Viewers add start and length in floating point, and drop a slice that seems to stick out.
      const auto& around = open_ends[lane];
      if (!around.empty()) slice.end = std::min(slice.end, around.back() - 1);
      if (slice.end > slice.start) open_ends[lane].push_back(slice.end);
      slice.track = first_track + lane;
      timeline_.slices.push_back(slice);
    }
  }

  const journal::Scope& scope_;
  const journal::Names& names_;
  std::uint64_t end_;
  Timeline timeline_;
  std::map<Owner, std::vector<Slice>> by_owner_;
};

}  // namespace

std::string track_name(const Track& track, const journal::Names& names) {
  std::string label = names.label(track.on_device ? Labelled::stream : Labelled::thread, track.id);
  if (label.empty() && !track.on_device) label = names.label(Labelled::os_thread, track.id);
  std::string name = (track.on_device ? "stream " : "thread ") + std::to_string(track.id);
  if (!label.empty()) name = label + " (" + name + ")";
  return track.lane > 0 ? name + " +" + std::to_string(track.lane) : name;
}

Timeline lay_out(const journal::Scope& scope, const journal::Names& names) {
  return Builder(scope, names).build();
}

}  // namespace gpuharness::analysis
