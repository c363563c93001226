#include "tool/analysis/measures.hpp"

#include <algorithm>

#include "tool/analysis/quartiles.hpp"

namespace gpuharness::analysis {

ValueRange ValueRange::expected_from(const std::vector<ValueRange>& attempts) {
  ValueRange all{UINT64_MAX, 0};
  ValueRange common{0, UINT64_MAX};
  for (const auto& [low, high] : attempts) {
    all = {std::min(all.low, low), std::max(all.high, high)};
    common = {std::max(common.low, low), std::min(common.high, high)};
  }
  const std::uint64_t room = common.low > common.high ? all.high - all.low : 0;
  return {all.low, all.high + std::min(UINT64_MAX - all.high, room)};
}

std::optional<Times> Times::of(std::vector<std::uint64_t> samples) {
  if (samples.size() < fewest_repeats) return std::nullopt;
  std::sort(samples.begin(), samples.end());
  const Quartiles quartiles = quartiles_of(samples);
  return Times{samples.size(), quartiles.low, quartiles.median, quartiles.high};
}

}  // namespace gpuharness::analysis
