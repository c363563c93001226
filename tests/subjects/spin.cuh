#pragma once

#include <cstdint>

__device__ __forceinline__ std::uint64_t device_ns() {
  std::uint64_t ns = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
  return ns;
}

/// Always ends, so that a broken test cannot hold the GPU.
__device__ __forceinline__ void spin_for(std::uint64_t ns) {
  const std::uint64_t start = device_ns();
  while (device_ns() - start < ns) {
  }
}
