#include "tool/analysis/line_waste.hpp"

#include <algorithm>
#include <cmath>

namespace gpuharness::analysis {

std::string grouped_digits(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string one_decimal(double value) {
  const long long tenths = std::llround(value * 10);
  return std::to_string(tenths / 10) + "." + std::to_string(tenths % 10);
}

std::string percent_text(double share) { return std::to_string(std::llround(share * 100)) + "%"; }

std::optional<std::string> uncoalesced_text(const journal::Counts& line, double least_factor) {
  const double factor = ratio_of(line.sectors, line.ideal_sectors);
  if (factor < least_factor) return std::nullopt;
  return grouped_digits(line.sectors) + " sectors of global memory, " + one_decimal(factor) +
         " times the ideal; let a warp use neighbouring addresses from an aligned start";
}

std::optional<std::string> bank_conflict_text(const journal::Counts& line, double least_factor) {
  const double factor = ratio_of(line.wavefronts, line.ideal_wavefronts);
  if (factor < least_factor) return std::nullopt;
  return grouped_digits(line.wavefronts) + " wavefronts of shared memory, " + one_decimal(factor) +
         " times the ideal; pad or swizzle the array, or combine atomics on one address";
}

double fullest_warp(const CountedFunction& function) {
  double fullest = 0;
  for (const CountedLine& line : function.lines)
    fullest = std::max(fullest, active_threads(line.counts));
  return fullest;
}

double idle_share(const CountedFunction& function) {
  const double fullest = fullest_warp(function);
  return fullest == 0 ? 0 : 1 - active_threads(function.total()) / fullest;
}

}  // namespace gpuharness::analysis
