#pragma once

#include <deque>

#include "tool/results/trace_events.hpp"

namespace gpuharness::results {

/// Writes the calls and the device work of a large scope into its trace while the case still runs,
/// in constant memory. It remembers only the latest calls, so work that CUPTI delivers very late
/// gets no arrow and no launch number. The name has nothing to do with CUDA's streams.
class TraceStream : public journal::OverflowSink {
 public:
  /// `origin` is the start of the scope. If no device records are to come, as with
  /// GPUHARNESS_DETAIL=launches, the launches themselves are written in their place.
  TraceStream(TraceEvents events, std::uint64_t origin, bool expects_device_records)
      : events_(std::move(events)),
        origin_(origin),
        expects_device_records_(expects_device_records) {}

  void add(const journal::OnThread<journal::Call>& call) override;
  void add(const journal::OnThread<journal::Launch>& launch) override;
  void add(const journal::RefusedLaunch& refusal) override;
  void add(const journal::DeviceWork& work) override;

  /// Writes what is still held back, and gives up the trace so that the rest of the scope can be
  /// added to it.
  TraceEvents finish(const journal::Scope& scope);

 private:
  /// What is remembered about the CUDA call with one correlation id.
  struct RecentCall {
    std::uint32_t correlation = 0;
    std::uint32_t thread = 0;  ///< It is 0 until the call's own record has arrived.
    std::uint64_t start = 0;
    std::uint64_t launch_number : 63 = 0;
    bool has_device_record : 1 = false;
  };

  struct Interval {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };

  /// What is remembered about one CUDA stream.
  struct StreamLanes {
    std::uint32_t device = 0;
    std::vector<Interval> latest_in_lane;
  };

  RecentCall& remember_call(std::uint32_t correlation);
  /// Gives an empty entry for a call that is not remembered.
  RecentCall find_call(std::uint32_t correlation) const;
  std::uint32_t choose_lane(const journal::DeviceWork& work);
  TraceEvents::Span span(const analysis::Track& track, std::uint64_t start, std::uint64_t end);
  void write(const journal::DeviceWork& work);
  void write(const journal::Launch& launch);
  void write_arrow(const RecentCall& call, const TraceEvents::Span& to);

  TraceEvents events_;
  std::uint64_t origin_;
  bool expects_device_records_;
  /// A ring that is indexed by correlation id, so that each new call replaces an old one.
  std::vector<RecentCall> recent_calls_ = std::vector<RecentCall>(1 << 18);
  /// Work is held back until the record of its call, from another thread, has surely been read.
  std::deque<journal::DeviceWork> held_work_;
  /// The newest launches are held back because they may be refused, or never get a device record.
  std::deque<journal::Launch> held_launches_;
  std::vector<journal::OnThread<journal::Call>> unreturned_calls_;
  std::map<std::uint32_t, StreamLanes> lanes_by_stream_;
};

}  // namespace gpuharness::results
