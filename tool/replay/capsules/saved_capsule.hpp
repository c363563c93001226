#pragma once

#include "tool/results/result.hpp"

/// The pass behind GPUHARNESS_CAPSULES. It comes after those that blame a launch, and saves that
/// launch beside the result.
namespace gpuharness::replay {

bool awaits_capsule(const results::Result& result, const settings::Settings& settings);

}  // namespace gpuharness::replay
