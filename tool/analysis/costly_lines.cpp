#include "tool/analysis/costly_lines.hpp"

#include <algorithm>
#include <array>

#include "tool/analysis/line_waste.hpp"

namespace gpuharness::analysis {
namespace {

using journal::Counts;

constexpr double least_factor_to_mention = 1.2;

std::string about_instructions(const Counts& line, const CountedFunction& function) {
  constexpr double least_share_for_remedy = 0.25;
  const bool diverges = idle_share(function) >= 0.2 && active_threads(line) < 24;
  if (!diverges) {
    const bool is_arithmetic =
        line.sectors + line.wavefronts == 0 &&
        ratio_of(line.instructions, function.total().instructions) >= least_share_for_remedy;
    return is_arithmetic ? "; do less arithmetic here, or do it less often" : "";
  }
  return ", with " + one_decimal(active_threads(line)) + " of 32 threads active; " +
         divergence_remedy;
}

std::string about_sectors(const Counts& line, const CountedFunction& /*function*/) {
  if (const auto text = uncoalesced_text(line, least_factor_to_mention)) return ": " + *text;
  return ", with few or no wasted sectors; keep or combine values in registers or shared memory";
}

std::string about_wavefronts(const Counts& line, const CountedFunction& /*function*/) {
  if (const auto text = bank_conflict_text(line, least_factor_to_mention)) return ": " + *text;
  return ", with few or no bank conflicts; load wider, or keep values in registers";
}

std::string about_local_sectors(const Counts& /*line*/, const CountedFunction& /*function*/) {
  return "; look for spills with nvcc -Xptxas -v, and for arrays with a variable index";
}

struct Resource {
  const char* noun;
  std::uint64_t Counts::*count;
  std::string (*about)(const Counts&, const CountedFunction&);
  double weight = 0;
};

/// Without counters, each resource weighs as many cycles of a multiprocessor as it needs at least.
/// With them, resources that share a unit share its load.
std::array<Resource, 4> weighed_resources(const Counts& total, const MeasuredLaunch* launch) {
  namespace counter = journal::counter;
  std::array<Resource, 4> all{{
      {"the instructions", &Counts::instructions, about_instructions},
      {"the global accesses", &Counts::sectors, about_sectors},
      {"the shared accesses", &Counts::wavefronts, about_wavefronts},
      {"the local accesses", &Counts::local_sectors, about_local_sectors},
  }};
  auto& [instructions, global, shared, local] = all;
  if (launch == nullptr || !launch->value(counter::compute_percent)) {
    for (Resource& each : all) each.weight = static_cast<double>(total.*each.count);
    instructions.weight /= 4;
    return all;
  }
  const auto busy = [&](const char* name) { return launch->value(name).value_or(0); };
  const std::uint64_t sectors = total.sectors + total.local_sectors;
  const double l1_for_shared = ratio_of(total.wavefronts, total.wavefronts + sectors / 4);
  const double memory = std::max({busy(counter::dram_percent), busy(counter::l2_percent),
                                  busy(counter::l1_percent) * (1 - l1_for_shared)});
  instructions.weight = busy(counter::compute_percent);
  global.weight = memory * ratio_of(total.sectors, sectors);
  local.weight = memory * ratio_of(total.local_sectors, sectors);
  shared.weight = busy(counter::l1_percent) * l1_for_shared;
  return all;
}

}  // namespace

std::vector<CostlyLine> costliest_lines(const CountedFunction& function,
                                        const MeasuredLaunch* launch, std::size_t most) {
  constexpr double least_share_of_costliest = 0.05;
  const Counts total = function.total();
  const auto resources = weighed_resources(total, launch);
  struct Ranked {
    double cost = 0;
    const CountedLine* line = nullptr;
    const Resource* resource = nullptr;
  };
  std::vector<Ranked> ranked;
  for (const CountedLine& line : function.lines) {
    Ranked best{.line = &line};
    for (const Resource& each : resources) {
      const double cost = each.weight * ratio_of(line.counts.*each.count, total.*each.count);
      if (cost > best.cost) best = {cost, &line, &each};
    }
    if (best.resource != nullptr && line.place.line != 0) ranked.push_back(best);
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const Ranked& a, const Ranked& b) { return a.cost > b.cost; });
  std::vector<CostlyLine> lines;
  for (const auto& [cost, line, resource] : ranked) {
    if (lines.size() == most || cost < least_share_of_costliest * ranked[0].cost) break;
    const double share = ratio_of(line->counts.*resource->count, total.*resource->count);
    lines.push_back({line, percent_text(share) + " of " + resource->noun +
                               resource->about(line->counts, function)});
  }
  return lines;
}

}  // namespace gpuharness::analysis
