#pragma once

#include <map>
#include <memory>

#include "harness/meters/profiler_api.hpp"

namespace gpuharness::meters {

/// Values by their names in journal/counter_names.hpp. One that the GPU lacks is absent.
using CounterValues = std::map<std::string, double>;

/// Reads the hardware counters of one launch at a time. CUPTI runs that launch about ten times, and
/// restores device memory in between. The caller holds InternalCalls, except around the launch.
class RangeProfiler {
 public:
  virtual ~RangeProfiler() = default;

  /// Takes the GPU's counters, until the object is destroyed. Throws as ProfilerApi does.
  static std::unique_ptr<RangeProfiler> open(const capture::Cupti& cupti, CUcontext context,
                                             CUdevice device);

  /// Exactly one kernel is to be launched between these two, which throw as open() does.
  virtual void start() = 0;
  virtual CounterValues stop() = 0;
};

}  // namespace gpuharness::meters
