#include "tool/results/trace_stream.hpp"

#include <algorithm>

#include "tool/analysis/capture_state.hpp"

namespace gpuharness::results {

TraceStream::RecentCall& TraceStream::remember_call(std::uint32_t correlation) {
  RecentCall& slot = recent_calls_[correlation % recent_calls_.size()];
  if (slot.correlation != correlation) slot = {.correlation = correlation};
  return slot;
}

TraceStream::RecentCall TraceStream::find_call(std::uint32_t correlation) const {
  const RecentCall& slot = recent_calls_[correlation % recent_calls_.size()];
  return slot.correlation == correlation ? slot : RecentCall{};
}

TraceEvents::Span TraceStream::span(const analysis::Track& track, std::uint64_t start,
                                    std::uint64_t end) {
  start = std::max(start, origin_);
  return {events_.row_of(track), start - origin_, std::max(start, end) - origin_};
}

void TraceStream::add(const journal::OnThread<journal::Call>& call) {
  RecentCall& recent = remember_call(call.correlation);
  recent.thread = call.thread;
  recent.start = call.start;
  if (call.end == 0) {
    unreturned_calls_.push_back(call);
  } else {
    events_.add_call(span({.id = call.thread}, call.start, call.end), call);
  }
}

void TraceStream::add(const journal::OnThread<journal::Launch>& launch) {
  constexpr std::size_t most_held = 16'384;
  remember_call(launch.correlation).launch_number = launch.number;
  if (launch.is_graph == 0) held_launches_.push_back(launch);
  if (held_launches_.size() <= most_held) return;
  if (!expects_device_records_) write(held_launches_.front());
  held_launches_.pop_front();
}

void TraceStream::add(const journal::RefusedLaunch& refusal) {
  const auto refused =
      std::find_if(held_launches_.rbegin(), held_launches_.rend(),
                   [&](const auto& launch) { return launch.number == refusal.number; });
  if (refused != held_launches_.rend()) held_launches_.erase(std::next(refused).base());
}

void TraceStream::add(const journal::DeviceWork& work) {
  constexpr std::size_t most_held = 8192;
  held_work_.push_back(work);
  if (held_work_.size() <= most_held) return;
  write(held_work_.front());
  held_work_.pop_front();
}

/// Takes the first lane whose latest work does not overlap this one. Work without times has no
/// length, and so fits into any lane.
std::uint32_t TraceStream::choose_lane(const journal::DeviceWork& work) {
  StreamLanes& stream = lanes_by_stream_[work.stream];
  stream.device = work.device;
  if (!work.timed()) return 0;
  auto& lanes = stream.latest_in_lane;
  auto lane = std::find_if(lanes.begin(), lanes.end(), [&](const Interval& latest) {
    return latest.end < work.start || work.end < latest.start;
  });
  if (lane == lanes.end()) lane = lanes.emplace(lane);
  *lane = {work.start, work.end};
  return static_cast<std::uint32_t>(lane - lanes.begin());
}

void TraceStream::write(const journal::DeviceWork& work) {
  const RecentCall call = find_call(work.correlation);
  if (call.correlation != 0) remember_call(work.correlation).has_device_record = true;
  const analysis::Track track{
      .on_device = true, .device = work.device, .id = work.stream, .lane = choose_lane(work)};
  const auto slice =
      work.timed() ? span(track, work.start, work.end) : span(track, call.start, call.start);
  events_.add_work(slice, work, call.launch_number);
  write_arrow(call, slice);
}

void TraceStream::write(const journal::Launch& launch) {
  const analysis::Track track{
      .on_device = true, .device = lanes_by_stream_[launch.stream].device, .id = launch.stream};
  const auto slice = span(track, launch.time, launch.time);
  events_.add_launch_without_record(slice, launch);
  write_arrow(find_call(launch.correlation), slice);
}

void TraceStream::write_arrow(const RecentCall& call, const TraceEvents::Span& to) {
  if (call.thread != 0) events_.add_arrow(span({.id = call.thread}, call.start, call.start), to);
}

TraceEvents TraceStream::finish(const journal::Scope& scope) {
  // A call that never returned ends just before the scope, so that viewers nest it inside.
  const std::uint64_t scope_end = scope.end ? scope.end->time : scope.last_time;
  for (const auto& call : unreturned_calls_) {
    events_.add_call(span({.id = call.thread}, call.start, scope_end - 1), call);
  }
  for (const auto& work : held_work_) write(work);
  if (analysis::launches_without_record(scope) > 0) {
    for (const auto& launch : held_launches_) {
      if (!find_call(launch.correlation).has_device_record) write(launch);
    }
  }
  return std::move(events_);
}

}  // namespace gpuharness::results
