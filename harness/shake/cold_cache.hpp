#pragma once

namespace gpuharness::capture {

/// Evicts the L2 cache before every launch, on the launch's stream, by filling a buffer twice its
/// size. Neither the buffer nor the fill is recorded. Throws std::runtime_error.
void make_launches_cold();

}  // namespace gpuharness::capture
