#pragma once

#include <set>
#include <shared_mutex>

#include "harness/capture/capture.hpp"
#include "harness/meters/range_profiler.hpp"

namespace gpuharness::meters {

/// GPUHARNESS_DETAIL=counters. It measures each case's first launch of each kernel and shape.
class CounterReader : public intercept::Interceptor {
 public:
  /// A loop over ever new sizes must not be measured to its end.
  static constexpr unsigned shapes_of_kernel = 8;

  /// `wanted` is as protocol::pass::ReadCounters::launches.
  CounterReader(intercept::ProcessState& process, capture::Capture& capture,
                const os::Strings& wanted)
      : Interceptor(intercept::launch_calls | intercept::context_calls),
        process_(process),
        capture_(capture),
        wanted_(wanted.begin(), wanted.end()) {}

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override;
  CUresult destroy_context(const intercept::DestroyContextCall& call,
                           intercept::Next next) override;
  void begin_case(const std::string& name, bool is_replay_target) override;
  void end_case() override;

 private:
  bool is_due(const intercept::LaunchCall& call);
  bool start_measuring();
  CounterValues stop_measuring();
  void close_profiler();
  void give_up(const std::string& why);

  intercept::ProcessState& process_;
  capture::Capture& capture_;
  const std::set<std::string> wanted_;
  std::atomic<bool> in_case_{false};
  std::atomic<std::uint64_t> unmeasured_{0};
  std::atomic<std::uint64_t> graph_launches_{0};

  std::mutex mutex_;  ///< It guards the two members below.
  /// A shape is a grid, a block and a size of dynamic shared memory.
  std::map<CUfunction, std::set<std::tuple<journal::Dim3, journal::Dim3, std::uint32_t>>> shapes_;
  std::map<std::string, std::uint64_t> launches_;  ///< How often the case has launched each symbol.

  /// A measured launch takes it alone, and the others share it. It guards the members below.
  std::shared_timed_mutex launching_;
  std::unique_ptr<RangeProfiler> profiler_;
  CUcontext profiled_context_ = nullptr;
  bool has_given_up_ = false;
};

}  // namespace gpuharness::meters
