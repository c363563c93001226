#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tool/analysis/identity.hpp"

/// The measures of a case are what `gpuharness diff` compares. They are made from the attempts of a
/// run, or read from a baseline.
namespace gpuharness::analysis {

/// The value of an exactly compared metric. `low` and `high` differ only if the attempts of a run
/// disagreed, or if a benchmark's total is no whole multiple of its iterations.
struct ValueRange {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const ValueRange&) const = default;
};

/// Values by the DiffPolicy::baseline_key of their metric. One that was not measured is absent.
using MetricValues = std::map<std::string, ValueRange, std::less<>>;

/// Fewer times than this say nothing about the noise, and are not compared.
constexpr std::size_t fewest_repeats = 3;

/// The distribution of a time that was measured repeatedly, in nanoseconds.
struct Times {
  std::uint64_t repeats = 0;
  std::uint64_t low = 0;  ///< The first quartile.
  std::uint64_t median = 0;
  std::uint64_t high = 0;  ///< The third quartile.

  /// Gives nothing for fewer than `fewest_repeats` samples.
  static std::optional<Times> of(std::vector<std::uint64_t> samples);
};

/// The measures of one case. For a benchmark, times and sums are those of one iteration.
struct Measures {
  std::string why_unmeasured;  ///< It is empty if the case has measures.
  bool went_wrong = false;     ///< At least one attempt failed, crashed or hung.
  std::string gpu;             ///< The GPU models. It is empty if the case ran nothing on a GPU.
  MetricValues totals;
  std::map<KernelId, MetricValues> kernels;
  std::optional<Times> gpu_ns;
  bool cold_l2 = false;
  bool launches_only = false;  ///< With GPUHARNESS_DETAIL=launches, kernels in graphs are missing.
  Variant recorded;            ///< The case's variant in full. A baseline knows only the short one.

  bool measured() const { return why_unmeasured.empty(); }
};

using RunMeasures = std::map<CaseId, Measures>;

}  // namespace gpuharness::analysis
