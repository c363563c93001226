#pragma once

#include "common/settings/settings.hpp"
#include "tool/results/capsule_file.hpp"

namespace gpuharness::replay {

/// Stops in the capsule's kernel as `gpuharness debug` does in a case, and returns whether that
/// worked. Throws std::runtime_error if the capsule cannot run on this machine.
bool debug_capsule(const results::OpenedCapsule& opened, const settings::Settings& settings);

}  // namespace gpuharness::replay
