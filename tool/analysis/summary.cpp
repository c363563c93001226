#include "tool/analysis/summary.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace gpuharness::analysis {
namespace {

using journal::NoticeKind;

template <class Row>
std::vector<Row> longest_first(std::vector<Row> rows) {
  std::sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
    return std::tie(b.total_ns, b.count, a.name) < std::tie(a.total_ns, a.count, b.name);
  });
  return rows;
}

}  // namespace

std::vector<std::pair<const char*, std::uint64_t>> Totals::named() const {
  return {{"kernels", kernels}, {"launches", launches},
          {"copies", copies},   {"copied_bytes", copied_bytes},
          {"memsets", memsets}, {"syncs", syncs},
          {"gpu_ns", gpu_ns},   {"peak_device_bytes", peak_device_bytes}};
}

bool is_synchronisation(std::string_view call) {
  return call.find("Synchronize") != std::string_view::npos;
}

std::uint64_t undelivered(const journal::Scope& scope) {
  std::uint64_t launched = 0;
  std::uint64_t delivered = 0;
  for (const auto& [name, kernel] : scope.tally.kernels) {
    launched += std::max<std::int64_t>(kernel.launched, 0);
    delivered += kernel.delivered;
  }
  return launched - std::min(launched, delivered);
}

Totals totals(const journal::Scope& scope, const journal::Names& names) {
  const auto& tally = scope.tally;
  Totals sum{.kernels = undelivered(scope),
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

CaptureState capture_state(const journal::Scope& scope, const journal::Names& names,
                           settings::Detail detail) {
  CaptureState state;
  os::Strings reasons;
  std::uint64_t lost = 0;
  for (const auto& notice : scope.notices) {
    if (notice.kind == NoticeKind::finding) continue;
    const bool is_gap = notice.kind == NoticeKind::gap || notice.kind == NoticeKind::unavailable;
    (is_gap ? reasons : state.notes).push_back(names.text(notice.text));
    lost += notice.dropped;
  }
  if (scope.fault) reasons.push_back("the device faulted with " + names.text(scope.fault->error));
  for (const auto& gap : scope.gaps) {
    reasons.push_back(gap.reason);
    lost += gap.dropped;
  }
  const auto count = [&](std::uint64_t number, const char* one, const char* many) {
    if (number > 0) reasons.push_back(os::counted(number, one, many));
    return number;
  };
  if (detail == settings::Detail::launches) {
    state.notes.emplace_back(launches_only_note);
  } else {
    // A record that was lost is also missing, and must not count twice.
    lost = std::max(lost, count(undelivered(scope), "launch has no device record",
                                "launches have no device record"));
  }
  lost += count(scope.tally.untimed, "record has no times", "records have no times");
  state.totals_exact = reasons.empty();
  state.dropped =
      lost + count(scope.left_out + scope.memory.left_out(),
                   "event past GPUHARNESS_MAX_EVENTS is in the totals but not in the trace",
                   "events past GPUHARNESS_MAX_EVENTS are in the totals but not in the trace");
  state.complete = reasons.empty();
  state.reason = os::join(reasons, "; ");
  return state;
}

std::vector<KernelRow> kernel_table(const journal::Scope& scope, const journal::Names& names) {
  std::vector<KernelRow> rows;
  const bool any_missing = undelivered(scope) > 0;
  std::unordered_map<journal::TextId, std::vector<std::uint64_t>> durations;
  for (const auto& work : scope.work) {
    if (work.kind == journal::WorkKind::kernel && work.timed())
      durations[work.name].push_back(work.end - work.start);
  }
  for (const auto& [name, kernel] : scope.tally.kernels) {
    const auto direct =
        any_missing ? std::max(kernel.launched, kernel.delivered) : kernel.delivered;
    if (direct + kernel.replayed == 0) continue;
    const auto& timing = kernel.timing;
    rows.push_back({names.kernel(name), direct + kernel.replayed, timing.count, timing.total_ns,
                    timing.min_ns, timing.max_ns, kernel.sample.registers,
                    kernel.sample.shared_bytes, kernel.sample.local_bytes});
    auto& times = durations[name];
    if (times.empty()) continue;
    std::sort(times.begin(), times.end());
    const auto last = times.size() - 1;
    rows.back().median_ns = std::midpoint(times[last / 2], times[(last + 1) / 2]);
    rows.back().spread_ns = times[last - last / 4] - times[last / 4];
  }
  return longest_first(std::move(rows));
}

std::vector<ApiRow> api_table(const journal::Scope& scope, const journal::Names& names) {
  std::vector<ApiRow> rows;
  for (const auto& [name, timing] : scope.tally.calls) {
    rows.push_back({names.text(name), timing.count, timing.total_ns, timing.max_ns});
  }
  return longest_first(std::move(rows));
}

LaunchNote note_of(const journal::Launch& launch, const journal::Scope& scope,
                   const journal::Names& names) {
  return {launch.number, names.kernel(launch), launch.grid,
          launch.block,  launch.stream,        scope.refused.contains(launch.number)};
}

std::vector<LaunchNote> last_launches(const journal::Scope& scope, const journal::Names& names,
                                      std::size_t count) {
  const auto& recent = scope.last_launches;
  std::vector<LaunchNote> notes;
  for (auto index = recent.size() - std::min(count, recent.size()); index < recent.size();
       ++index) {
    notes.push_back(note_of(recent[index], scope, names));
  }
  return notes;
}

}  // namespace gpuharness::analysis
