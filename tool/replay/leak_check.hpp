#pragma once

#include <optional>

#include "tool/results/result.hpp"

namespace gpuharness::replay {

struct Leak {
  std::uint64_t bytes = 0;
  std::uint64_t allocations = 0;
};

/// Runs the case twice in a fresh process, and gives what the second run allocated and nothing ever
/// released. A pool or a lazy workspace allocates only in the first. Empty if the replay did not
/// work.
std::optional<Leak> leak_of_second_run(const results::Result& result,
                                       const settings::Settings& settings);

}  // namespace gpuharness::replay
