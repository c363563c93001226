#include "tool/results/measures.hpp"

#include <set>

namespace gpuharness::results {
namespace {

using analysis::Count;
using Results = std::vector<const Result*>;

std::string gpu_of(const Result& result) {
  const std::set<std::string> models(result.gpus.begin(), result.gpus.end());
  return result.totals.kernels == 0 && result.totals.gpu_ns == 0
             ? ""
             : os::join({models.begin(), models.end()}, ", ");
}

std::uint64_t iterations_of(const Result& result) {
  return result.benchmark ? std::max<std::uint64_t>(result.benchmark->iterations, 1) : 1;
}

/// What a loop does once, such as a lazy initialisation, must not show as a change when the number
/// of iterations does.
Count per_iteration(std::uint64_t total, const Result& result) {
  const auto iterations = iterations_of(result);
  const auto whole = total / iterations;
  const auto rest = total % iterations;
  if (rest * 10 <= iterations) return {whole, whole};
  return {rest * 10 >= iterations * 9 ? whole + 1 : whole, whole + 1};
}

template <class Read>
Count range_over(const Results& results, Read read) {
  Count range = read(*results.at(0));
  for (const Result* result : results) {
    range = {std::min(range.low, read(*result).low), std::max(range.high, read(*result).high)};
  }
  return range;
}

void add_kernels(const Results& results, analysis::Measures& measures) {
  std::map<std::string, std::map<const Result*, std::uint64_t>> launches;
  for (const Result* result : results) {
    for (const auto& row : result->kernels) {
      launches[row.name][result] += row.count;
      if (measures.launches_only) continue;
      auto& kernel = measures.kernels[row.name];
      // Kernels in different files' anonymous namespaces may share a name.
      const auto registers =
          std::max<std::uint64_t>(row.registers, kernel.registers.value_or(Count{}).low);
      const auto local =
          std::max<std::uint64_t>(row.local_bytes, kernel.local_bytes.value_or(Count{}).low);
      kernel.registers = {registers, registers};
      kernel.local_bytes = {local, local};
    }
  }
  for (auto& entry : launches) {
    measures.kernels[entry.first].launches = range_over(
        results, [&](const Result& each) { return per_iteration(entry.second[&each], each); });
  }
}

void add_counts(Results results, analysis::Measures& measures) {
  // Later rounds of --gtest_repeat find caches and workspaces in place, which a single run does
  // not.
  const auto is_later = [](const Result* each) { return each->ref.iteration > 0; };
  if (!std::all_of(results.begin(), results.end(), is_later)) std::erase_if(results, is_later);
  add_kernels(results, measures);
  measures.syncs = range_over(
      results, [](const Result& each) { return per_iteration(each.totals.syncs, each); });
  if (measures.launches_only) return;
  measures.peak_device_bytes = range_over(results, [](const Result& each) {
    return Count{each.totals.peak_device_bytes, each.totals.peak_device_bytes};
  });
  const auto uneven = [](const Result* each) {
    return each->totals.copied_bytes % iterations_of(*each) != 0;
  };
  if (std::any_of(results.begin(), results.end(), uneven)) return;
  measures.copied_bytes = range_over(
      results, [](const Result& each) { return per_iteration(each.totals.copied_bytes, each); });
}

bool is_disturbed(const Result& result) {
  return result.invocation.environment.contains("GPUHARNESS_SHAKE") ||
         std::any_of(result.findings.begin(), result.findings.end(),
                     [](const auto& finding) { return finding.rule.starts_with("gpu-"); });
}

/// Of a test only the kernels count: a copy from pageable memory takes as long as the host pleases.
std::optional<analysis::Times> times_of(const Results& results) {
  std::vector<std::uint64_t> samples;
  for (const Result* result : results) {
    if (is_disturbed(*result) || result->totals.gpu_ns == 0) continue;
    if (!result->benchmark) {
      samples.push_back(0);
      for (const auto& row : result->kernels) samples.back() += row.total_ns;
      continue;
    }
    const auto& repeats = result->benchmark->repeats_gpu_ns;
    for (const auto ns : repeats.empty() ? std::vector{result->totals.gpu_ns} : repeats) {
      samples.push_back(ns / iterations_of(*result));
    }
  }
  return analysis::Times::of(samples);
}

analysis::Measures measures_of(const Results& all) {
  analysis::Measures measures;
  Results usable;
  for (const Result* result : all) {
    measures.went_wrong = measures.went_wrong || result->went_wrong();
    if (result->status != journal::Status::passed) {
      measures.obstacle = result->went_wrong() ? "it did not pass" : "it was skipped";
    } else if (!result->capture.complete && !result->capture.totals_exact) {
      measures.obstacle = "its capture is incomplete: " + result->capture.reason;
    } else if (usable.empty() || gpu_of(*result) == gpu_of(*usable[0])) {
      usable.push_back(result);
    }
  }
  if (usable.empty()) return measures;
  const Result& first = *usable[0];
  measures.obstacle.clear();
  measures.gpu = gpu_of(first);
  measures.cold_l2 = first.benchmark && first.benchmark->cold_l2;
  measures.launches_only = std::count(first.capture.notes.begin(), first.capture.notes.end(),
                                      analysis::launches_only_note) > 0;
  add_counts(usable, measures);
  measures.gpu_ns = times_of(usable);
  return measures;
}

}  // namespace

analysis::CaseKey key_of(const Case& each) {
  const settings::Origin& origin = each.result().origin;
  return {each.program,
          each.name + (origin.ranks > 0 ? " (rank " + std::to_string(origin.rank) + ")" : "")};
}

analysis::RunMeasures measures_of(const Catalogue& catalogue) {
  std::map<analysis::CaseKey, Results> grouped;
  for (const auto& each : catalogue.cases) {
    if (each.result().is_setup) continue;
    for (const auto& attempt : each.attempts) grouped[key_of(each)].push_back(&attempt.result);
  }
  analysis::RunMeasures measures;
  for (const auto& [key, results] : grouped) measures[key] = measures_of(results);
  return measures;
}

}  // namespace gpuharness::results
