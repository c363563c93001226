#pragma once

#include "tool/results/trace_events.hpp"

namespace gpuharness::results {

/// Writes a large scope's calls and device work into its trace while the case still runs, in
/// constant memory. It remembers only the latest calls, so work that CUPTI delivers very late has
/// no arrow and no launch number.
class TraceStream : public journal::OverflowSink {
 public:
  /// Without `device_records`, each launch is drawn as it is.
  TraceStream(TraceEvents events, std::uint64_t origin, bool device_records)
      : events_(std::move(events)), origin_(origin), device_records_(device_records) {}

  void add(const journal::OnThread<journal::Call>& call) override;
  void add(const journal::OnThread<journal::Launch>& launch) override;
  void add(const journal::RefusedLaunch& refusal) override;
  void add(const journal::DeviceWork& work) override;

  /// Writes what it still holds, and hands over the trace for the rest of the scope to be added.
  TraceEvents finish(const journal::Scope& scope);

 private:
  struct Cause {
    std::uint32_t correlation = 0;
    std::uint32_t thread = 0;  ///< 0 until the call has come.
    std::uint64_t start = 0;
    std::uint64_t launch : 63 = 0;
    bool delivered : 1 = false;
  };

  Cause& cause_of(std::uint32_t correlation);
  Cause known_cause(std::uint32_t correlation) const;
  TraceEvents::Span span(const analysis::Track& track, std::uint64_t start, std::uint64_t end);
  void draw(const journal::DeviceWork& work);
  void draw(const journal::Launch& launch);
  void draw_arrow(const Cause& cause, const TraceEvents::Span& to);

  TraceEvents events_;
  std::uint64_t origin_;
  bool device_records_;
  std::vector<Cause> causes_ = std::vector<Cause>(1 << 18);
  std::deque<journal::DeviceWork> work_;  ///< Held back until its call has surely been read.
  std::deque<journal::Launch> launches_;  ///< The newest, whose records may never come.
  std::vector<journal::OnThread<journal::Call>> unreturned_;
  /// By stream: its device, and the latest slice in each of its lanes.
  std::map<std::uint32_t,
           std::pair<std::uint32_t, std::vector<std::pair<std::uint64_t, std::uint64_t>>>>
      lanes_;
};

}  // namespace gpuharness::results
