#pragma once

/// Watches through NVML for what would make a measurement unfair. It only reads, and without NVML
/// it does nothing.
namespace gpuharness::capture::gpu_health {

void begin();

/// Journals a finding if a GPU in use was throttled or had another process since begin().
void end();

}  // namespace gpuharness::capture::gpu_health
