#pragma once

#include <cstdint>
#include <numeric>
#include <span>

namespace gpuharness::analysis {

/// The middle and the spread of a set of times. Unlike a mean, they ignore a few outliers.
struct Quartiles {
  std::uint64_t low = 0;
  std::uint64_t median = 0;
  std::uint64_t high = 0;

  std::uint64_t range() const { return high - low; }
};

/// `sorted` must be in ascending order. All quartiles of an empty set are zero.
inline Quartiles quartiles_of(std::span<const std::uint64_t> sorted) {
  if (sorted.empty()) return {};
  const std::size_t last = sorted.size() - 1;
  return {.low = sorted[last / 4],
          .median = std::midpoint(sorted[last / 2], sorted[(last + 1) / 2]),
          .high = sorted[last - last / 4]};
}

}  // namespace gpuharness::analysis
