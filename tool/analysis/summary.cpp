#include "tool/analysis/summary.hpp"

#include <algorithm>
#include <tuple>

namespace gpuharness::analysis {
namespace {

using DurationsByKernel = std::unordered_map<journal::TextId, std::vector<std::uint64_t>>;

DurationsByKernel sorted_kernel_durations(const journal::Scope& scope) {
  DurationsByKernel durations;
  for (const auto& work : scope.work) {
    if (work.kind == journal::WorkKind::kernel && work.timed()) {
      durations[work.name].push_back(work.end - work.start);
    }
  }
  for (auto& [name, times] : durations) std::sort(times.begin(), times.end());
  return durations;
}

bool kernel_comes_first(const KernelRow& a, const KernelRow& b) {
  for (const char* metric : {kernel_metric::total_ns, kernel_metric::count}) {
    if (a.get(metric) != b.get(metric)) return a.get(metric) > b.get(metric);
  }
  return a.id < b.id;
}

bool api_call_comes_first(const ApiRow& a, const ApiRow& b) {
  return std::tie(b.total_ns, b.count, a.name) < std::tie(a.total_ns, a.count, b.name);
}

}  // namespace

bool is_synchronisation(std::string_view call_name) {
  return call_name.find("Synchronize") != std::string_view::npos;
}

Totals totals(const journal::Scope& scope, const journal::Names& names) {
  const auto& tally = scope.tally;
  Totals sum{.kernels = launches_without_record(scope),
             .launches = tally.launches,
             .copies = tally.copies,
             .copied_bytes = tally.copied_bytes,
             .memsets = tally.memsets,
             .gpu_ns = tally.busy.total(),
             .peak_device_bytes = scope.memory.peak_device_bytes()};
  for (const auto& [name, kernel] : tally.kernels) {
    sum.kernels += kernel.delivered + kernel.replayed;
  }
  for (const auto& [name, timing] : tally.calls) {
    if (is_synchronisation(names.text(name))) sum.syncs += timing.count;
  }
  return sum;
}

std::vector<KernelRow> kernel_table(const journal::Scope& scope, const journal::Names& names) {
  // A launch and its device record may name the kernel differently. Launches therefore count only
  // if device records are missing, or such a kernel would get two rows.
  const bool records_missing = launches_without_record(scope) > 0;
  DurationsByKernel durations = sorted_kernel_durations(scope);
  std::vector<KernelRow> rows;
  for (const auto& [name, tally] : scope.tally.kernels) {
    const std::int64_t outside_graphs =
        records_missing ? std::max(tally.launched, tally.delivered) : tally.delivered;
    const KernelRecords records{tally, outside_graphs + tally.replayed, durations[name]};
    if (records.executions == 0) continue;

    KernelRow& row = rows.emplace_back();
    row.id = {names.kernel(name)};
    for (const auto& metric : kernel_metrics()) row.set(metric.name, metric.read(records));
  }
  std::sort(rows.begin(), rows.end(), kernel_comes_first);
  return rows;
}

std::vector<ApiRow> api_table(const journal::Scope& scope, const journal::Names& names) {
  std::vector<ApiRow> rows;
  rows.reserve(scope.tally.calls.size());
  for (const auto& [name, timing] : scope.tally.calls) {
    rows.push_back({names.text(name), timing.count, timing.total_ns, timing.max_ns});
  }
  std::sort(rows.begin(), rows.end(), api_call_comes_first);
  return rows;
}

std::vector<LaunchNote> last_launches(const journal::Scope& scope, const journal::Names& names,
                                      std::size_t count) {
  const auto& recent = scope.last_launches;
  std::vector<LaunchNote> notes;
  for (auto i = recent.size() - std::min(count, recent.size()); i < recent.size(); ++i) {
    const journal::Launch& launch = recent[i];
    notes.push_back({.number = launch.number,
                     .kernel = names.kernel(launch),
                     .grid = launch.grid,
                     .block = launch.block,
                     .stream = launch.stream,
                     .refused = scope.refused.contains(launch.number)});
  }
  return notes;
}

}  // namespace gpuharness::analysis
