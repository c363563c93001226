// The device function of AccessWatch, which logs and stops the accesses to forbidden addresses.
#pragma once

#include <sanitizer_patching.h>

#include "access_log.h"

extern "C" __device__ __attribute__((noinline)) SanitizerPatchResult gpuharness_check_access(
    void* user_data, std::uint64_t pc, void* pointer, std::uint32_t bytes, std::uint32_t flags,
    const void* /*data*/) {
  using gpuharness::instrument::AccessLog;
  constexpr std::uint32_t prefetch_flag = 8;  // Early headers of CUDA 12 lack its name.
  if (user_data == nullptr || (flags & prefetch_flag) != 0) return SANITIZER_PATCH_SUCCESS;
  AccessLog& log = *static_cast<AccessLog*>(user_data);
  const std::uint32_t is_write = (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0 ? 1 : 0;
  if (is_write < log.header.only_writes) return SANITIZER_PATCH_SUCCESS;

  const auto address = reinterpret_cast<std::uint64_t>(pointer);
  std::uint64_t low = 0;
  for (std::uint64_t high = log.header.forbidden_count; low < high;) {
    const std::uint64_t middle = (low + high) / 2;
    if (log.header.forbidden[middle].end <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == log.header.forbidden_count || address + bytes <= log.header.forbidden[low].begin)
    return SANITIZER_PATCH_SUCCESS;

  const std::uint32_t index = atomicAdd(&log.header.count, 1U);
  if (index < AccessLog::capacity) {
    log.first[index] = {pc,
                        address,
                        bytes,
                        is_write,
                        {blockIdx.x, blockIdx.y, blockIdx.z},
                        {threadIdx.x, threadIdx.y, threadIdx.z}};
  }
  // This ends the warp before the access, whose fault would take the log with it.
  return SANITIZER_PATCH_ERROR;
}
