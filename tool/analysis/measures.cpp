#include "tool/analysis/measures.hpp"

#include <algorithm>

#include "tool/analysis/quartiles.hpp"

namespace gpuharness::analysis {

std::optional<Times> Times::of(std::vector<std::uint64_t> samples) {
  if (samples.size() < fewest_repeats) return std::nullopt;
  std::sort(samples.begin(), samples.end());
  const Quartiles quartiles = quartiles_of(samples);
  return Times{samples.size(), quartiles.low, quartiles.median, quartiles.high};
}

}  // namespace gpuharness::analysis
