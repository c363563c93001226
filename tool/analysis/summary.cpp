#include "tool/analysis/summary.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <unordered_set>

namespace gpuharness::analysis {
namespace {

using DurationsByKernel = std::unordered_map<journal::TextId, std::vector<std::uint64_t>>;

DurationsByKernel sorted_kernel_durations(const journal::Scope& scope) {
  DurationsByKernel durations;
  const auto add_kernels_of = [&](const journal::Scope& process) {
    for (const auto& work : process.work) {
      if (work.kind == journal::WorkKind::kernel && work.timed())
        durations[work.name].push_back(work.end - work.start);
    }
  };
  add_kernels_of(scope);
  for (const auto& child : scope.children) add_kernels_of(child.records);
  for (auto& [name, times] : durations) std::sort(times.begin(), times.end());
  return durations;
}

/// Half of the whole time is spent in executions that take at most this long.
std::uint64_t time_weighted_median(const std::vector<std::uint64_t>& sorted) {
  const std::uint64_t total = std::accumulate(sorted.begin(), sorted.end(), std::uint64_t{0});
  std::uint64_t so_far = 0;
  for (const std::uint64_t duration : sorted) {
    so_far += duration;
    if (2 * so_far >= total) return duration;
  }
  return 0;
}

/// For each kernel, which of its launches is the first to come near that median. An early one is
/// also there in a replay with fewer iterations.
std::unordered_map<journal::TextId, std::uint64_t> typical_launches(
    const journal::Scope& scope, const DurationsByKernel& durations) {
  std::unordered_map<journal::TextId, std::uint64_t> medians;
  for (const auto& [name, sorted] : durations) medians[name] = time_weighted_median(sorted);
  std::unordered_set<std::uint32_t> typical_calls;
  for (const auto& work : scope.work) {
    if (work.kind != journal::WorkKind::kernel || !work.timed()) continue;
    const std::uint64_t duration = work.end - work.start;
    const std::uint64_t median = medians[work.name];
    if (duration >= median - median / 4 && duration <= median + median / 4)
      typical_calls.insert(work.correlation);
  }
  std::unordered_map<journal::TextId, std::uint64_t> counts;
  std::unordered_map<journal::TextId, std::uint64_t> typical;
  for (const journal::Launch& launch : scope.launches) {
    const std::uint64_t nth = ++counts[launch.name];
    if (typical_calls.contains(launch.correlation)) typical.try_emplace(launch.name, nth);
  }
  return typical;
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

/// The size that a kernel declares with __cluster_dims__ is only in its device record.
journal::Dim3 cluster_of(const journal::Launch& launch, const journal::Scope& scope) {
  const auto kernel = scope.tally.kernels.find(launch.name);
  const bool may_declare_size =
      kernel != scope.tally.kernels.end() && kernel->second.sample.cluster[0] != 0;
  if (launch.cluster[0] != 0 || !may_declare_size) return launch.cluster;
  const auto is_its_record = [&](const journal::DeviceWork& work) {
    return work.correlation == launch.correlation && work.kind == journal::WorkKind::kernel;
  };
  const auto record = std::find_if(scope.work.rbegin(), scope.work.rend(), is_its_record);
  return record != scope.work.rend() ? record->cluster : launch.cluster;
}

LaunchNote note_on_launch(const journal::Launch& launch, const journal::Scope& scope,
                          const journal::Names& names) {
  return {.number = launch.number,
          .kernel = names.kernel(launch),
          .grid = launch.grid,
          .block = launch.block,
          .stream = launch.stream,
          .refused = scope.refused.contains(launch.number),
          .cluster = cluster_of(launch, scope),
          .stack = launch.stack};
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
  for (const auto& child : scope.children) {
    sum.peak_device_bytes =
        std::max(sum.peak_device_bytes, child.records.memory.peak_device_bytes());
  }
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
  auto typical = typical_launches(scope, durations);
  std::vector<KernelRow> rows;
  for (const auto& [name, tally] : scope.tally.kernels) {
    const std::int64_t outside_graphs =
        records_missing ? std::max(tally.launched, tally.delivered) : tally.delivered;
    const auto code = names.code_hashes.find(name);
    const KernelRecords records{tally, outside_graphs + tally.replayed, durations[name],
                                code != names.code_hashes.end() ? code->second : 0, typical[name]};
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
  const auto notes_on_last = [&](const auto& launches) {
    std::vector<LaunchNote> notes;
    for (auto i = launches.size() - std::min(count, launches.size()); i < launches.size(); ++i) {
      notes.push_back(note_on_launch(launches[i], scope, names));
    }
    return notes;
  };
  return scope.first_failure_after ? notes_on_last(scope.launches_before_failure)
                                   : notes_on_last(scope.last_launches);
}

}  // namespace gpuharness::analysis
