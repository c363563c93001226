#include "tool/results/measures.hpp"

#include <algorithm>
#include <set>

#include "tool/analysis/kernel_work.hpp"
#include "tool/analysis/quartiles.hpp"
#include "tool/results/line_file.hpp"

namespace gpuharness::results {
namespace {

using analysis::Aggregate;
using analysis::ValueRange;

/// The results of the attempts at one case.
using CaseResults = std::vector<const Result*>;

/// What a loop does only once, such as a lazy initialisation, must not show as a change when the
/// number of iterations changes. A quotient within a tenth of a whole number therefore counts as
/// that number, and any other as the range between its two neighbours.
ValueRange per_iteration(std::uint64_t total, std::uint64_t iterations) {
  const std::uint64_t whole = total / iterations;
  const std::uint64_t rest = total % iterations;
  if (rest * 10 <= iterations) return {whole, whole};
  if (rest * 10 >= iterations * 9) return {whole + 1, whole + 1};
  return {whole, whole + 1};
}

/// Gives the range that a metric spans over the attempts. `values` has one for each of `results`.
std::optional<ValueRange> range_over_attempts(const CaseResults& results,
                                              const std::vector<std::uint64_t>& values,
                                              analysis::Unit unit, Aggregate aggregate) {
  std::vector<ValueRange> ranges;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::uint64_t iterations = aggregate == Aggregate::sum ? results[i]->iterations() : 1;
    // Rounding cannot hide a one-off among bytes, where it may add any amount to each iteration.
    if (unit == analysis::Unit::bytes && values[i] % iterations != 0) return std::nullopt;
    ranges.push_back(per_iteration(values[i], iterations));
  }
  return ValueRange::expected_from(ranges);
}

bool can_measure(const analysis::DiffPolicy& policy, const analysis::Measures& measures) {
  return policy.known_from_launches || !measures.launches_only;
}

void measure_totals(const CaseResults& results, analysis::Measures& measures) {
  for (const auto& [metric, policy] : analysis::compared_totals()) {
    if (!can_measure(policy, measures)) continue;
    std::vector<std::uint64_t> values;
    values.reserve(results.size());
    for (const Result* result : results) values.push_back(result->totals.*metric.member);
    if (const auto range = range_over_attempts(results, values, metric.unit, metric.aggregate)) {
      measures.totals[policy.baseline_key] = *range;
    }
  }
}

/// One row of a kernel. An attempt has several with one id if different kernels share a name.
struct KernelInAttempt {
  std::size_t attempt;  ///< An index into the case's results.
  const analysis::KernelRow* row;
};

/// Gives nothing if a row lacks the metric, as one that an earlier release stored may.
std::optional<ValueRange> measure_kernel_metric(const CaseResults& results,
                                                const std::vector<KernelInAttempt>& rows,
                                                const analysis::KernelMetric& metric) {
  std::vector<std::uint64_t> sums(results.size());
  std::uint64_t largest = 0;
  for (const auto& [attempt, row] : rows) {
    const auto value = row->get(metric.name);
    if (!value) return std::nullopt;
    sums[attempt] += *value;
    largest = std::max(largest, *value);
  }
  if (metric.aggregate == Aggregate::largest) return ValueRange{largest, largest};
  return range_over_attempts(results, sums, metric.unit, metric.aggregate);
}

void measure_kernels(const CaseResults& results, analysis::Measures& measures) {
  std::map<analysis::KernelId, std::vector<KernelInAttempt>> rows_by_kernel;
  for (std::size_t attempt = 0; attempt < results.size(); ++attempt) {
    for (const auto& row : results[attempt]->kernels) {
      // Release 0.1.0 stored very long names mangled.
      rows_by_kernel[{os::demangle(row.id.name)}].push_back({attempt, &row});
    }
  }
  for (const auto& [kernel, rows] : rows_by_kernel) {
    analysis::MetricValues& values = measures.kernels[kernel];
    for (const auto& metric : analysis::kernel_metrics()) {
      if (!metric.diff || !can_measure(*metric.diff, measures)) continue;
      if (const auto range = measure_kernel_metric(results, rows, metric)) {
        values[metric.diff->baseline_key] = *range;
      }
    }
  }
}

/// Later rounds of --gtest_repeat find caches and workspaces in place, which a single run does not.
/// They are used only if there is no first round.
CaseResults first_rounds(CaseResults results) {
  const auto is_later_round = [](const Result* result) { return result->ref.iteration > 0; };
  if (!std::all_of(results.begin(), results.end(), is_later_round)) {
    std::erase_if(results, is_later_round);
  }
  return results;
}

/// Whether the attempt was shaken, or has the finding `gpu-throttled` or `gpu-shared`.
bool timing_was_disturbed(const Result& result) {
  return result.recorded_settings().shaking() ||
         std::any_of(result.findings.begin(), result.findings.end(),
                     [](const auto& finding) { return finding.rule.starts_with("gpu-"); });
}

std::vector<std::uint64_t> gpu_time_samples(const Result& result) {
  if (timing_was_disturbed(result) || result.totals.gpu_ns == 0) return {};
  if (!result.benchmark) {
    // Only a test's kernels count, since the time of a copy from pageable memory depends on the
    // host.
    std::uint64_t kernel_ns = 0;
    for (const auto& row : result.kernels) {
      kernel_ns += row.get(analysis::kernel_metric::total_ns).value_or(0);
    }
    return {kernel_ns};
  }
  std::vector<std::uint64_t> samples = result.benchmark->repeats_gpu_ns;
  if (samples.empty()) samples.push_back(result.totals.gpu_ns);
  for (auto& ns : samples) ns /= result.iterations();
  return samples;
}

void measure_kernel_times(const CaseResults& results, analysis::Measures& measures) {
  std::map<analysis::KernelId, std::vector<std::uint64_t>> samples;
  for (const Result* result : results) {
    std::map<analysis::KernelId, std::uint64_t> own;
    for (const auto& row : result->kernels) {
      const analysis::KernelId kernel{os::demangle(row.id.name)};
      own[kernel] += row.get(analysis::kernel_metric::total_ns).value_or(0) / result->iterations();
      std::uint64_t& hash = measures.kernel_times[kernel].code_hash;
      hash = std::max(hash, row.get(analysis::kernel_metric::code_hash).value_or(0));
    }
    for (const auto& [kernel, ns] : own) samples[kernel].push_back(ns);
  }
  for (auto& [kernel, times] : samples) {
    times.resize(results.size());
    std::sort(times.begin(), times.end());
    measures.kernel_times[kernel].median_ns = analysis::quartiles_of(times).median;
  }
}

/// Threads may hold their memory one after another or all at once. A caching allocator polls events
/// to learn whether a block is free again, and takes a new one if it is not.
std::uint64_t peak_factor_of(const Result& result) {
  constexpr std::uint64_t factor_of_polling = 8;
  const bool polls = std::any_of(result.api.begin(), result.api.end(), [](const auto& call) {
    return call.name.find("EventQuery") != std::string::npos ||
           call.name.find("StreamQuery") != std::string::npos;
  });
  return std::max<std::uint64_t>(result.host_threads, 1) * (polls ? factor_of_polling : 1);
}

/// Gives an empty text if the attempt can be measured.
std::string why_unmeasurable(const Result& result) {
  if (result.went_wrong()) return "it did not pass";
  if (result.status == journal::Status::skipped) return "it was skipped";
  if (!result.capture.complete && !result.capture.totals_exact) {
    return "its capture is incomplete: " + result.capture.reason;
  }
  return {};
}

void measure_work(const std::vector<Attempt>& attempts, const CaseResults& counted,
                  analysis::Measures& measures) {
  const std::set<const Result*> is_counted(counted.begin(), counted.end());
  std::vector<analysis::WorkByKernel> work;
  for (const Attempt& attempt : attempts) {
    if (!is_counted.contains(&attempt.result)) continue;
    if (const auto lines = read_lines(attempt))
      work.push_back(analysis::work_of(*lines, attempt.result.iterations()));
  }
  if (!work.empty()) measures.work = analysis::merge_attempts(work);
}

}  // namespace

std::string gpu_models_of(const Result& result) {
  const std::set<std::string> models(result.gpus.begin(), result.gpus.end());
  return os::join({models.begin(), models.end()}, ", ");
}

analysis::Measures measure_case(const std::vector<Attempt>& attempts) {
  analysis::Measures measures;
  measures.recorded = attempts[0].result.case_id().variant;
  CaseResults usable;
  for (const Attempt& attempt : attempts) {
    const Result* result = &attempt.result;
    measures.went_wrong = measures.went_wrong || result->went_wrong();
    if (!why_unmeasurable(*result).empty()) continue;
    usable.push_back(result);
    const bool used_gpu =
        result->totals.kernels > 0 || result->totals.gpu_ns > 0 || has_lines(*result);
    measures.peak_factor = std::max(measures.peak_factor, peak_factor_of(*result));
    if (used_gpu && measures.gpu.empty()) measures.gpu = gpu_models_of(*result);
  }
  if (usable.empty()) {
    measures.why_unmeasured = why_unmeasurable(attempts.back().result);
    return measures;
  }

  const Result& first = *usable[0];
  measures.cold_l2 = first.benchmark && first.benchmark->cold_l2;
  measures.launches_only = analysis::lacks_device_records(first.capture);
  const CaseResults counted = first_rounds(usable);
  measure_totals(counted, measures);
  measure_kernels(counted, measures);
  measure_work(attempts, counted, measures);

  std::vector<std::uint64_t> samples;
  CaseResults timed;
  for (const Result* result : usable) {
    const std::vector<std::uint64_t> own = gpu_time_samples(*result);
    samples.insert(samples.end(), own.begin(), own.end());
    if (!own.empty()) timed.push_back(result);
  }
  measures.gpu_ns = analysis::Times::of(std::move(samples));
  if (measures.gpu_ns) measure_kernel_times(timed, measures);
  return measures;
}

}  // namespace gpuharness::results
