#include "tool/analysis/counters.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gpuharness::analysis {
namespace {

namespace counter = journal::counter;

double size_of(const journal::Dim3& size) { return 1.0 * size[0] * size[1] * size[2]; }

/// A multiprocessor has four register files, and gives each warp a multiple of 256 registers.
double warps_by_registers(double registers, double sm_registers) {
  const double of_warp = std::max(std::ceil(registers * 32 / 256), 1.0) * 256;
  return 4 * std::floor(sm_registers / 4 / of_warp);
}

}  // namespace

std::optional<double> MeasuredLaunch::value(const char* name) const {
  const auto found = values.find(name);
  return found != values.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<MeasuredLaunch> measured_launches(const journal::Scope& scope,
                                              const journal::Names& names) {
  std::vector<MeasuredLaunch> launches;
  std::map<std::uint64_t, std::size_t> positions;
  for (const journal::Counter& each : scope.counters) {
    const auto [known, is_new] = positions.try_emplace(each.launch, launches.size());
    if (is_new) launches.push_back({names.kernel(each.kernel), each.launch, each.grid, each.block});
    if (const auto value = std::bit_cast<double>(each.bits); std::isfinite(value))
      launches[known->second].values[names.text(each.name)] = value;
  }
  std::stable_sort(launches.begin(), launches.end(), [](const auto& a, const auto& b) {
    return a.value(counter::duration_ns) > b.value(counter::duration_ns);
  });
  return launches;
}

std::optional<Occupancy> occupancy_of(const MeasuredLaunch& launch) {
  using Limit = Occupancy::Limit;
  const auto fact = [&](const char* name) { return launch.value(name).value_or(0); };
  const double blocks = fact(counter::resident_blocks);
  const double sm_warps = fact(counter::sm_threads) / 32;
  const double warps = std::ceil(size_of(launch.block) / 32);
  if (blocks <= 0 || sm_warps <= 0 || warps == 0 || fact(counter::multiprocessors) <= 0)
    return std::nullopt;
  const double of_grid = std::ceil(size_of(launch.grid) / fact(counter::multiprocessors));
  if (of_grid < blocks) return Occupancy{of_grid * warps / sm_warps, Limit::grid};

  const double possible = blocks * warps / sm_warps;
  if (possible >= 1) return Occupancy{1, Limit::none};
  if (blocks >= fact(counter::sm_blocks)) return Occupancy{possible, Limit::small_blocks};
  if ((blocks + 1) * warps > sm_warps) return Occupancy{possible, Limit::block_size};
  if ((blocks + 1) * warps >
      warps_by_registers(fact(counter::registers), fact(counter::sm_registers)))
    return Occupancy{possible, Limit::registers};
  return Occupancy{possible,
                   fact(counter::shared_bytes) > 0 ? Limit::shared_memory : Limit::unknown};
}

std::optional<Bound> bound_of(const MeasuredLaunch& launch) {
  constexpr double near_peak_percent = 60;  // Nsight Compute draws the line there too.
  constexpr double short_ns = 5000;
  const auto duration = launch.value(counter::duration_ns);
  if (!duration || !launch.value(counter::compute_percent)) return std::nullopt;
  std::pair busiest(0.0, Bound::latency);
  for (const auto& [name, unit] :
       {std::pair(counter::dram_percent, Bound::dram), std::pair(counter::l2_percent, Bound::l2),
        std::pair(counter::l1_percent, Bound::l1),
        std::pair(counter::compute_percent, Bound::compute)}) {
    if (const double percent = launch.value(name).value_or(0); percent > busiest.first)
      busiest = {percent, unit};
  }
  // All DRAM traffic passes through L2, so a kernel that only streams keeps both about as busy.
  constexpr double tie_points = 5;
  if (busiest.second == Bound::l2 &&
      launch.value(counter::dram_percent) >= busiest.first - tie_points)
    busiest.second = Bound::dram;
  if (busiest.first >= near_peak_percent) return busiest.second;
  if (*duration < short_ns) return Bound::short_launch;
  const bool leaves_some_empty = size_of(launch.grid) < launch.value(counter::multiprocessors);
  return leaves_some_empty ? Bound::few_blocks : Bound::latency;
}

}  // namespace gpuharness::analysis
