// The device function of StoreWatch, which logs the stores to a few bytes.
#pragma once

#include <sanitizer_patching.h>

#include "store_log.h"

namespace {

using gpuharness::instrument::LoggedStore;
using gpuharness::instrument::StoreLog;

__device__ __forceinline__ void log_store(StoreLog& log, std::uint64_t pc, std::uint64_t begin,
                                          std::uint64_t end, const unsigned char* data) {
  LoggedStore store{
      pc, 0, 0, {blockIdx.x, blockIdx.y, blockIdx.z}, {threadIdx.x, threadIdx.y, threadIdx.z}};
  for (std::uint64_t at = log.header.begin; data != nullptr && at < log.header.end; ++at) {
    if (at < begin || at >= end) continue;
    const std::uint64_t shift = (at - log.header.begin) * 8;
    store.value |= std::uint64_t{data[at - begin]} << shift;
    store.mask |= std::uint64_t{0xff} << shift;
  }
  log.latest[atomicAdd(&log.header.count, 1ULL) % StoreLog::capacity] = store;
}

}  // namespace

extern "C" __device__ __attribute__((noinline)) SanitizerPatchResult gpuharness_on_global_access(
    void* user_data, std::uint64_t pc, void* address, std::uint32_t bytes, std::uint32_t flags,
    const void* data) {
  if (user_data == nullptr || (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) == 0)
    return SANITIZER_PATCH_SUCCESS;
  StoreLog& log = *static_cast<StoreLog*>(user_data);
  const auto begin = reinterpret_cast<unsigned long long>(address);
  const auto end = begin + bytes;
  // The plain comparisons spare most stores an atomic operation.
  if (end <= log.header.begin) {
    if (end > log.header.untouched_begin) atomicMax(&log.header.untouched_begin, end);
  } else if (begin >= log.header.end) {
    if (begin < log.header.untouched_end) atomicMin(&log.header.untouched_end, begin);
  } else {
    const bool is_atomic = (flags & SANITIZER_MEMORY_DEVICE_FLAG_READ) != 0;
    log_store(log, pc, begin, end, is_atomic ? nullptr : static_cast<const unsigned char*>(data));
  }
  return SANITIZER_PATCH_SUCCESS;
}
