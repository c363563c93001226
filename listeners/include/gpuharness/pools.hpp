#pragma once

#include <cstdlib>
#include <cstring>

namespace gpuharness {

/// Whether a memory pool should hand each request straight to CUDA, so that every buffer can be
/// guarded, poisoned and counted by itself. The answer never changes in a process.
///
///     void* Pool::allocate(std::size_t bytes) {
///       if (gpuharness::bypass_pools()) return checked_cuda_malloc(bytes);
///       ...
///
/// It needs no library, so it can stay in the code that you ship. It is true if GPUHARNESS_POOLS is
/// "off", which gpuharness sets for the checks that need it.
inline bool bypass_pools() {
  static const char* const setting = std::getenv("GPUHARNESS_POOLS");
  static const bool is_off = setting != nullptr && std::strcmp(setting, "off") == 0;
  return is_off;
}

}  // namespace gpuharness
