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
  bool contains(const ValueRange& other) const { return low <= other.low && other.high <= high; }

  /// Gives the range in which a further attempt may be expected. If the attempts disagree, the next
  /// may well lie above them, so there is as much room again at the top.
  static ValueRange expected_from(const std::vector<ValueRange>& attempts);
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

/// A source line's part in a kernel's work.
struct WorkOfLine {
  MetricValues values;
  std::string file;  ///< A baseline knows neither this nor the line.
  std::uint32_t line = 0;
};

/// What line counts say about one kernel or device function of a case.
struct KernelWork {
  /// A line is kept only if it has this share of one of the figures.
  static constexpr double least_share_of_line = 0.002;

  MetricValues values;  ///< By the keys of work_figures().
  std::uint64_t code_hash = 0;
  /// The kernel *spins* if it has run an instruction with which threads wait.
  std::uint64_t waits = 0;
  /// The user's own lines. The key is "FILE: TEXT", which stays the same when lines move, or
  /// "FILE:LINE" where the source could not be read. A second line with that text has "FILE#2".
  std::map<std::string, WorkOfLine> lines;
};

/// A kernel's part in the median GPU time of a case.
struct KernelTime {
  std::uint64_t median_ns = 0;
  std::uint64_t code_hash = 0;  ///< It is 0 if it is not known.
};

/// The measures of one case. For a benchmark, times and sums are those of one iteration.
struct Measures {
  std::string why_unmeasured;  ///< It is empty if the case has measures.
  bool went_wrong = false;     ///< At least one attempt failed, crashed or hung.
  std::string gpu;             ///< The GPU models. It is empty if the case ran nothing on a GPU.
  MetricValues totals;
  std::map<KernelId, MetricValues> kernels;
  std::optional<Times> gpu_ns;
  std::map<KernelId, KernelTime> kernel_times;         ///< It is empty without `gpu_ns`.
  std::optional<std::map<KernelId, KernelWork>> work;  ///< It needs GPUHARNESS_DETAIL=lines.
  /// By what factor timing alone might change the peak memory. A baseline does not know it.
  std::uint64_t peak_factor = 1;
  bool cold_l2 = false;
  bool launches_only = false;  ///< The run had no device records, so graphs' kernels are missing.
  Variant recorded;            ///< The case's variant in full. A baseline knows only the short one.

  bool measured() const { return why_unmeasured.empty(); }
};

using RunMeasures = std::map<CaseId, Measures>;

}  // namespace gpuharness::analysis
