#pragma once

#include "tool/results/result.hpp"

namespace gpuharness::replay {

/// Whether the first failure of `result` is an assertion on numbers that may have come from the
/// device, and has not been explained yet.
bool awaits_explanation(const results::Result& result);

}  // namespace gpuharness::replay
