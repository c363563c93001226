#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tool/analysis/metric.hpp"

/// The figures that are kept about a case as a whole. docs/result.schema.json defines each one.
namespace gpuharness::analysis {

struct Totals {
  std::uint64_t kernels = 0;   ///< Every kernel, including each one inside a launched graph.
  std::uint64_t launches = 0;  ///< A graph launch counts as one.
  std::uint64_t copies = 0;
  std::uint64_t copied_bytes = 0;
  std::uint64_t memsets = 0;
  std::uint64_t syncs = 0;   ///< Only explicit waits count, such as cudaStreamSynchronize.
  std::uint64_t gpu_ns = 0;  ///< The time during which the device was running anything.
  std::uint64_t peak_device_bytes = 0;

  /// The members with their names in result.json.
  std::vector<std::pair<const char*, std::uint64_t>> named() const;
};

struct TotalMetric {
  const char* name = nullptr;  ///< The key in result.json, JUnit and CTest's measurements.
  std::uint64_t Totals::*member = nullptr;
  Unit unit = Unit::count;
  Aggregate aggregate = Aggregate::sum;
};

/// Every member of Totals, in the order of result.json.
std::span<const TotalMetric> total_metrics();

struct ComparedTotal {
  const TotalMetric& metric;
  DiffPolicy diff;
};

/// The totals that `gpuharness diff` compares exactly, in the order of a baseline.
std::span<const ComparedTotal> compared_totals();

}  // namespace gpuharness::analysis
