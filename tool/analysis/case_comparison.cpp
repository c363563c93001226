#include "tool/analysis/case_comparison.hpp"

#include <algorithm>
#include <set>

#include "tool/analysis/kernel_metrics.hpp"
#include "tool/analysis/kernel_names.hpp"
#include "tool/analysis/kernel_work.hpp"
#include "tool/analysis/totals.hpp"

namespace gpuharness::analysis {
namespace {

std::optional<ValueRange> measured_value(const MetricValues& values, const DiffPolicy& policy) {
  const auto found = values.find(policy.baseline_key);
  if (found == values.end()) return std::nullopt;
  return found->second;
}

std::optional<ValueRange> measured_value(const Measures& side, const KernelId& kernel,
                                         const KernelMetric& metric) {
  const auto found = side.kernels.find(kernel);
  if (found != side.kernels.end()) return measured_value(found->second, *metric.diff);
  // A kernel that never ran has zero launches, but it does not have zero registers.
  if (metric.aggregate == Aggregate::sum) return ValueRange{0, 0};
  return std::nullopt;
}

/// Two ranges differ only if they do not overlap. The change is that between their nearest ends.
std::optional<Change> compare_values(std::optional<ValueRange> base, std::optional<ValueRange> next,
                                     Unit unit, const DiffPolicy& policy) {
  if (!base || !next) return std::nullopt;
  if (next->low > base->high) {
    return Change{Change::Kind::metric, Direction::worse, base->high, next->low, unit, &policy};
  }
  if (next->high < base->low) {
    return Change{Change::Kind::metric, Direction::better, base->low, next->high, unit, &policy};
  }
  return std::nullopt;
}

bool can_compare(const DiffPolicy& policy, const Measures& base, const Measures& next) {
  return !policy.same_gpu_only || base.gpu == next.gpu;
}

void compare_totals(const Measures& base, const Measures& next, std::vector<Change>& changes) {
  for (const auto& [metric, policy] : compared_totals()) {
    if (!can_compare(policy, base, next)) continue;
    auto change = compare_values(measured_value(base.totals, policy),
                                 measured_value(next.totals, policy), metric.unit, policy);
    if (!change) continue;
    const auto [less, more] = std::minmax(change->before, change->after);
    const std::uint64_t factor = std::max(base.peak_factor, next.peak_factor);
    if (metric.member == &Totals::peak_device_bytes && factor > 1 && more / factor <= less) {
      change->direction = Direction::unclear;
      change->why_unclear = "the case has several threads or polls, so timing may explain that";
    }
    changes.push_back(*change);
  }
}

void label_kernels(const Measures& base, const Measures& next, std::vector<Change>& changes) {
  if (changes.empty()) return;  // Most cases have no change, and labels are slow to make.
  os::Strings names;
  for (const Measures* side : {&base, &next}) {
    for (const auto& [kernel, values] : side->kernels) names.push_back(kernel.name);
    if (!side->work) continue;
    for (const auto& [kernel, work] : *side->work) names.push_back(kernel.name);
  }
  const KernelLabels labels(std::move(names));
  for (Change& change : changes) {
    if (change.kernel) change.kernel_label = labels.of(change.kernel->name);
  }
}

void compare_kernels(const Measures& base, const Measures& next, std::vector<Change>& changes) {
  std::set<KernelId> kernels;
  for (const Measures* side : {&base, &next}) {
    for (const auto& [kernel, values] : side->kernels) kernels.insert(kernel);
  }
  for (const KernelId& kernel : kernels) {
    for (const KernelMetric& metric : kernel_metrics()) {
      if (!metric.diff || !can_compare(*metric.diff, base, next)) continue;
      auto change = compare_values(measured_value(base, kernel, metric),
                                   measured_value(next, kernel, metric), metric.unit, *metric.diff);
      if (!change) continue;
      change->kernel = kernel;
      changes.push_back(*change);
    }
  }
}

void compare_counted_work(const Measures& base, const Measures& next, std::vector<Change>& changes,
                          Comparison& comparison) {
  // A side that launches nothing has nothing to count.
  if (base.work.has_value() != next.work.has_value() && !(base.work ? next : base).kernels.empty())
    ++comparison.counted_on_one_side;
  if (base.work && !next.work && !next.kernels.empty()) ++comparison.lost_counts;
  if (!base.work || !next.work || base.gpu != next.gpu) return;
  ++comparison.counted;
  const auto compare_kernel = [&](const KernelId& kernel, const KernelWork& before,
                                  const KernelWork& after) {
    for (Change& change : compare_work(before, after)) {
      change.kernel = kernel;
      changes.push_back(std::move(change));
    }
  };
  // A kernel that only one side launches is reported by its launches, unless a graph runs it.
  for (const auto& [kernel, work] : *next.work) {
    if (const auto old = base.work->find(kernel); old != base.work->end()) {
      compare_kernel(kernel, old->second, work);
    } else if (!next.kernels.contains(kernel)) {
      compare_kernel(kernel, {}, work);
    }
  }
  for (const auto& [kernel, work] : *base.work) {
    if (!next.work->contains(kernel) && !base.kernels.contains(kernel))
      compare_kernel(kernel, work, {});
  }
}

/// Names the kernel whose time has moved furthest in the direction of the whole.
void add_kernel_behind(Change& change, const Measures& base, const Measures& next) {
  if (base.kernel_times.empty() || next.kernel_times.empty()) return;
  const auto time_in = [](const Measures& side, const KernelId& kernel) {
    const auto found = side.kernel_times.find(kernel);
    return found != side.kernel_times.end() ? found->second : KernelTime{};
  };
  const Measures& slow = change.after > change.before ? next : base;
  const Measures& fast = change.after > change.before ? base : next;
  // A kernel with a small part in the change does not explain it, as when a copy has slowed.
  std::uint64_t largest = change.size() / 4;
  for (const auto& [kernel, time] : slow.kernel_times) {
    const std::uint64_t growth =
        time.median_ns - std::min(time.median_ns, time_in(fast, kernel).median_ns);
    if (growth <= largest) continue;
    largest = growth;
    change.kernel = kernel;
  }
  if (!change.kernel) return;
  const KernelTime before = time_in(base, *change.kernel);
  const KernelTime after = time_in(next, *change.kernel);
  change.kernel_ns_before = before.median_ns;
  change.kernel_ns_after = after.median_ns;
  if (before.code_hash != 0 && after.code_hash != 0)
    change.has_other_code = before.code_hash != after.code_hash;
}

void compare_gpu_time(const Measures& base, const Measures& next, double tolerance,
                      std::vector<Change>& changes, Comparison& comparison) {
  if (base.gpu.empty() || next.gpu.empty()) return;
  if (base.gpu != next.gpu) {
    ++comparison.on_other_gpu;
    return;
  }
  if (!base.gpu_ns || !next.gpu_ns || base.cold_l2 != next.cold_l2) return;
  ++comparison.timed;
  if (const auto direction = compare_times(*base.gpu_ns, *next.gpu_ns, tolerance)) {
    changes.push_back(
        {Change::Kind::gpu_time, *direction, base.gpu_ns->median, next.gpu_ns->median});
    if (direction == Direction::unclear)
      changes.back().why_unclear = "the repeats are too noisy to tell";
    add_kernel_behind(changes.back(), base, next);
  }
}

std::optional<Change> compare_verdicts(const Measures& base, const Measures& next) {
  if (next.went_wrong && !base.went_wrong) return Change{Change::Kind::verdict, Direction::worse};
  // A case that is now skipped, for example, has not been shown to pass again.
  const bool passes_now = !next.went_wrong && next.measured();
  if (base.went_wrong && passes_now) return Change{Change::Kind::verdict, Direction::better};
  return std::nullopt;
}

/// Gives an empty text if the figures of the two sides can be compared.
std::string why_incomparable(const Measures& base, const Measures& next) {
  if (!next.measured()) return next.why_unmeasured;
  if (!base.measured()) return "in the base, " + base.why_unmeasured;
  if (base.launches_only != next.launches_only) {
    return "only one side has GPUHARNESS_DETAIL=launches, lines or counters";
  }
  return {};
}

}  // namespace

void compare_case(const CaseId& id, const Measures& base, const Measures& next, double tolerance,
                  const Allowances& allowances, Comparison& comparison) {
  std::vector<Change> changes;
  if (const auto verdict = compare_verdicts(base, next)) changes.push_back(*verdict);

  const std::string reason = why_incomparable(base, next);
  if (reason.empty()) {
    compare_totals(base, next, changes);
    compare_kernels(base, next, changes);
    compare_counted_work(base, next, changes, comparison);
    compare_gpu_time(base, next, tolerance, changes, comparison);
    comparison.excused += std::erase_if(changes, [&](const Change& change) {
      return std::any_of(allowances.begin(), allowances.end(),
                         [&](const Allowance& each) { return each.excuses(id, change); });
    });
    label_kernels(base, next, changes);
  } else if (changes.empty()) {
    comparison.not_compared[id] = reason;
    return;
  }
  ++comparison.compared;
  if (!changes.empty()) comparison.changed[id] = std::move(changes);
}

std::optional<Direction> compare_times(const Times& base, const Times& next, double tolerance) {
  // Device times come in steps of 32 ns, and wander by a few steps from process to process.
  constexpr double smallest_change_ns = 200;
  const bool slower = next.median > base.median;
  const Times& fast = slower ? base : next;
  const Times& slow = slower ? next : base;
  const double accepted_ns =
      std::max(tolerance * static_cast<double>(base.median), smallest_change_ns);
  if (static_cast<double>(slow.median - fast.median) <= accepted_ns) return std::nullopt;

  // The gap between the two interquartile ranges must be wider than both ranges together. For
  // normally distributed noise, that puts the medians about four standard deviations apart.
  const std::uint64_t noise_ns = (fast.high - fast.low) + (slow.high - slow.low);
  if (slow.low <= fast.high + noise_ns) return Direction::unclear;
  return slower ? Direction::worse : Direction::better;
}

}  // namespace gpuharness::analysis
