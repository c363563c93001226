#include "tool/analysis/totals.hpp"

#include <algorithm>

namespace gpuharness::analysis {
namespace {

constexpr TotalMetric total_metric_table[] = {
    {"kernels", &Totals::kernels},
    {"launches", &Totals::launches},
    {"copies", &Totals::copies},
    {"copied_bytes", &Totals::copied_bytes, Unit::bytes},
    {"memsets", &Totals::memsets},
    {"syncs", &Totals::syncs},
    {"gpu_ns", &Totals::gpu_ns, Unit::nanoseconds},
    {"peak_device_bytes", &Totals::peak_device_bytes, Unit::bytes, Aggregate::largest},
};

constexpr const TotalMetric& metric_of_total(std::uint64_t Totals::*member) {
  return *std::find_if(std::begin(total_metric_table), std::end(total_metric_table),
                       [&](const TotalMetric& metric) { return metric.member == member; });
}

constexpr ComparedTotal compared_total_table[] = {
    {metric_of_total(&Totals::syncs),
     {.baseline_key = "syncs",
      .noun = "synchronisations",
      .singular = "synchronisation",
      .known_from_launches = true}},
    {metric_of_total(&Totals::copied_bytes), {.baseline_key = "copied_bytes", .noun = "copied"}},
    {metric_of_total(&Totals::peak_device_bytes),
     {.baseline_key = "peak_device_bytes", .noun = "peak memory"}},
};

}  // namespace

std::span<const TotalMetric> total_metrics() { return total_metric_table; }

std::span<const ComparedTotal> compared_totals() { return compared_total_table; }

std::vector<std::pair<const char*, std::uint64_t>> Totals::named() const {
  std::vector<std::pair<const char*, std::uint64_t>> values;
  values.reserve(total_metrics().size());
  for (const auto& metric : total_metrics()) values.emplace_back(metric.name, this->*metric.member);
  return values;
}

}  // namespace gpuharness::analysis
