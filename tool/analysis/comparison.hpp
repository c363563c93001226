#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gpuharness::analysis {

/// An exact quantity. It has a width only if the attempts of one run disagreed about it.
struct Count {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const Count&) const = default;
};

/// Repeated times, in nanoseconds.
struct Times {
  std::uint64_t repeats = 0;
  std::uint64_t low = 0;  ///< This and `high` are the quartiles.
  std::uint64_t median = 0;
  std::uint64_t high = 0;

  /// Nothing for fewer than fewest_repeats.
  static std::optional<Times> of(std::vector<std::uint64_t> samples);
};

constexpr std::size_t fewest_repeats = 3;

struct KernelMeasures {
  Count launches;
  std::optional<Count> registers;
  std::optional<Count> local_bytes;
};

/// What is compared of a case. For a benchmark all but the peak is per iteration.
struct Measures {
  std::string obstacle;  ///< Why there are none; empty if there are.
  bool went_wrong = false;
  std::string gpu;
  std::optional<Count> syncs;
  std::optional<Count> copied_bytes;
  std::optional<Count> peak_device_bytes;
  std::map<std::string, KernelMeasures> kernels;
  std::optional<Times> gpu_ns;
  bool cold_l2 = false;
  bool launches_only = false;  ///< Kernels inside graphs are missing.
};

/// By program and case.
using CaseKey = std::pair<std::string, std::string>;
using RunMeasures = std::map<CaseKey, Measures>;

enum class Measure {
  outcome,
  syncs,
  copied_bytes,
  peak_device_bytes,
  launches,
  registers,
  local_bytes,
  gpu_time
};
enum class Direction { worse, better, unclear };

struct Change {
  Measure measure;
  Direction direction;
  std::uint64_t before = 0;
  std::uint64_t after = 0;
  std::string kernel;
};

struct Comparison {
  std::map<CaseKey, std::vector<Change>> changed;
  std::size_t compared = 0;
  std::size_t timed = 0;  ///< Of those, the cases whose times could be compared too.
  std::size_t on_other_gpu = 0;
  std::vector<CaseKey> added;
  std::vector<CaseKey> missing;
  std::map<CaseKey, std::string> not_compared;  ///< With the reason.

  /// The cases with such a change.
  std::size_t cases_with(Direction direction) const;
};

/// `tolerance` is the fraction by which a time may change unremarked.
Comparison compare(const RunMeasures& base, const RunMeasures& next, double tolerance);

/// Nothing if the medians are within the tolerance; unclear if the noise could explain the rest.
std::optional<Direction> compare_times(const Times& base, const Times& next, double tolerance);

}  // namespace gpuharness::analysis
