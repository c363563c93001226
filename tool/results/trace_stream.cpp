#include "tool/results/trace_stream.hpp"

#include "tool/analysis/summary.hpp"

namespace gpuharness::results {
namespace {

constexpr std::size_t work_held_back = 8192;
constexpr std::size_t launches_held_back = 16'384;

}  // namespace

TraceStream::Cause& TraceStream::cause_of(std::uint32_t correlation) {
  Cause& cause = causes_[correlation % causes_.size()];
  if (cause.correlation != correlation) cause = {correlation};
  return cause;
}

TraceStream::Cause TraceStream::known_cause(std::uint32_t correlation) const {
  const Cause& cause = causes_[correlation % causes_.size()];
  return cause.correlation == correlation ? cause : Cause{};
}

TraceEvents::Span TraceStream::span(const analysis::Track& track, std::uint64_t start,
                                    std::uint64_t end) {
  return {events_.place_of(track), std::max(start, origin_) - origin_,
          std::max({start, end, origin_}) - origin_};
}

void TraceStream::add(const journal::OnThread<journal::Call>& call) {
  Cause& cause = cause_of(call.correlation);
  cause.thread = call.thread;
  cause.start = call.start;
  if (call.end == 0) return unreturned_.push_back(call);
  events_.call(span({.id = call.thread}, call.start, call.end), call);
}

void TraceStream::add(const journal::OnThread<journal::Launch>& launch) {
  cause_of(launch.correlation).launch = launch.number;
  if (launch.is_graph == 0) launches_.push_back(launch);
  if (launches_.size() <= launches_held_back) return;
  if (!device_records_) draw(launches_.front());
  launches_.pop_front();
}

void TraceStream::add(const journal::RefusedLaunch& refusal) {
  const auto found = std::find_if(launches_.rbegin(), launches_.rend(), [&](const auto& launch) {
    return launch.number == refusal.number;
  });
  if (found != launches_.rend()) launches_.erase(std::next(found).base());
}

void TraceStream::add(const journal::DeviceWork& work) {
  work_.push_back(work);
  if (work_.size() <= work_held_back) return;
  draw(work_.front());
  work_.pop_front();
}

void TraceStream::draw_arrow(const Cause& cause, const TraceEvents::Span& to) {
  if (cause.thread != 0) events_.arrow(span({.id = cause.thread}, cause.start, cause.start), to);
}

void TraceStream::draw(const journal::DeviceWork& work) {
  const Cause cause = known_cause(work.correlation);
  if (cause.correlation != 0) cause_of(work.correlation).delivered = true;
  const std::pair times =
      work.timed() ? std::pair(work.start, work.end) : std::pair(cause.start, cause.start);
  auto& [device, lanes] = lanes_[work.stream];
  device = work.device;
  auto lane = std::find_if(lanes.begin(), lanes.end(), [&](const auto& last) {
    return last.second < times.first || times.second < last.first || !work.timed();
  });
  if (lane == lanes.end()) lane = lanes.emplace(lane);
  if (work.timed()) *lane = times;
  const auto where =
      span({true, work.device, work.stream, static_cast<std::uint32_t>(lane - lanes.begin())},
           times.first, times.second);
  events_.work(where, work, cause.launch);
  draw_arrow(cause, where);
}

void TraceStream::draw(const journal::Launch& launch) {
  const auto where =
      span({true, lanes_[launch.stream].first, launch.stream}, launch.time, launch.time);
  events_.bare_launch(where, launch);
  draw_arrow(known_cause(launch.correlation), where);
}

TraceEvents TraceStream::finish(const journal::Scope& scope) {
  const auto end = scope.end ? scope.end->time : scope.last_time;
  for (const auto& call : unreturned_)
    events_.call(span({.id = call.thread}, call.start, end - 1), call);
  for (const auto& work : work_) draw(work);
  if (analysis::undelivered(scope) > 0) {
    for (const auto& launch : launches_) {
      if (!known_cause(launch.correlation).delivered) draw(launch);
    }
  }
  return std::move(events_);
}

}  // namespace gpuharness::results
