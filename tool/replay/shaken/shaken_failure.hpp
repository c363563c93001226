#pragma once

#include "tool/results/result.hpp"

namespace gpuharness::replay {

/// Whether the case failed while it was shaken, and nothing says yet what the shaking had to do
/// with that.
bool awaits_reduction(const results::Result& result);

/// A replay that waits after each launch would hide a race, and explain nothing.
bool has_race(const results::Result& result);

}  // namespace gpuharness::replay
