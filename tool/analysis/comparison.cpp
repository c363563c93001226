#include "tool/analysis/comparison.hpp"

#include <algorithm>
#include <numeric>

namespace gpuharness::analysis {
namespace {

/// Device times come in steps of 32 ns and wander by a few of those from process to process.
constexpr double smallest_change_ns = 200;

void compare_count(Measure measure, const std::optional<Count>& base,
                   const std::optional<Count>& next, const std::string& kernel,
                   std::vector<Change>& changes) {
  if (!base || !next) return;
  if (next->low > base->high)
    changes.push_back({measure, Direction::worse, base->high, next->low, kernel});
  if (next->high < base->low)
    changes.push_back({measure, Direction::better, base->low, next->high, kernel});
}

void compare_kernels(const Measures& base, const Measures& next, std::vector<Change>& changes) {
  auto both = base.kernels;
  both.insert(next.kernels.begin(), next.kernels.end());
  for (const auto& [name, unused] : both) {
    const auto in = [&key = name](const Measures& side) {
      return side.kernels.contains(key) ? side.kernels.at(key) : KernelMeasures{};
    };
    compare_count(Measure::launches, in(base).launches, in(next).launches, name, changes);
    // Another architecture has other machine code.
    if (base.gpu != next.gpu) continue;
    compare_count(Measure::registers, in(base).registers, in(next).registers, name, changes);
    compare_count(Measure::local_bytes, in(base).local_bytes, in(next).local_bytes, name, changes);
  }
}

std::vector<Change> compare_case(const Measures& base, const Measures& next, double tolerance,
                                 Comparison& comparison) {
  std::vector<Change> changes;
  ++comparison.compared;
  compare_count(Measure::syncs, base.syncs, next.syncs, "", changes);
  compare_count(Measure::copied_bytes, base.copied_bytes, next.copied_bytes, "", changes);
  compare_count(Measure::peak_device_bytes, base.peak_device_bytes, next.peak_device_bytes, "",
                changes);
  compare_kernels(base, next, changes);
  if (base.gpu != next.gpu) {
    if (!base.gpu.empty() && !next.gpu.empty()) ++comparison.on_other_gpu;
  } else if (base.gpu_ns && next.gpu_ns && !base.gpu.empty() && base.cold_l2 == next.cold_l2) {
    ++comparison.timed;
    if (const auto direction = compare_times(*base.gpu_ns, *next.gpu_ns, tolerance)) {
      changes.push_back({Measure::gpu_time, *direction, base.gpu_ns->median, next.gpu_ns->median});
    }
  }
  return changes;
}

std::string obstacle_between(const Measures& base, const Measures& next) {
  if (!next.obstacle.empty()) return next.obstacle;
  if (!base.obstacle.empty()) return "in the base, " + base.obstacle;
  return base.launches_only != next.launches_only ? "only one side has GPUHARNESS_DETAIL=launches"
                                                  : "";
}

}  // namespace

std::optional<Times> Times::of(std::vector<std::uint64_t> samples) {
  if (samples.size() < fewest_repeats) return std::nullopt;
  std::sort(samples.begin(), samples.end());
  const auto last = samples.size() - 1;
  return Times{samples.size(), samples[last / 4],
               std::midpoint(samples[last / 2], samples[(last + 1) / 2]), samples[last - last / 4]};
}

std::optional<Direction> compare_times(const Times& base, const Times& next, double tolerance) {
  const bool slower = next.median > base.median;
  const Times& fast = slower ? base : next;
  const Times& slow = slower ? next : base;
  const auto change = static_cast<double>(slow.median - fast.median);
  if (change <= std::max(tolerance * static_cast<double>(base.median), smallest_change_ns))
    return std::nullopt;
  // For normal noise this asks for medians about four standard deviations apart.
  const auto noise = (fast.high - fast.low) + (slow.high - slow.low);
  if (slow.low <= fast.high + noise) return Direction::unclear;
  return slower ? Direction::worse : Direction::better;
}

std::size_t Comparison::cases_with(Direction direction) const {
  return std::count_if(changed.begin(), changed.end(), [&](const auto& entry) {
    return std::any_of(entry.second.begin(), entry.second.end(),
                       [&](const Change& change) { return change.direction == direction; });
  });
}

Comparison compare(const RunMeasures& base, const RunMeasures& next, double tolerance) {
  Comparison comparison;
  for (const auto& [key, measures] : base) {
    if (!next.contains(key)) comparison.missing.push_back(key);
  }
  for (const auto& [key, after] : next) {
    const auto found = base.find(key);
    if (found == base.end()) {
      comparison.added.push_back(key);
      continue;
    }
    const Measures& before = found->second;
    const std::string obstacle = obstacle_between(before, after);
    std::vector<Change> changes;
    if (obstacle.empty()) changes = compare_case(before, after, tolerance, comparison);
    if (after.went_wrong ? !before.went_wrong : before.went_wrong && after.obstacle.empty()) {
      changes.insert(changes.begin(),
                     {Measure::outcome, after.went_wrong ? Direction::worse : Direction::better});
      if (!obstacle.empty()) ++comparison.compared;
    } else if (!obstacle.empty()) {
      comparison.not_compared[key] = obstacle;
    }
    if (!changes.empty()) comparison.changed[key] = std::move(changes);
  }
  return comparison;
}

}  // namespace gpuharness::analysis
