// The device functions of GPUHARNESS_SHAKE=warps, which make the delays of warp_plan.h.
#pragma once

#include <sanitizer_patching.h>

#include "conflict_patch.cuh"
#include "warp_plan.h"

namespace gpuharness::instrument {

__device__ __forceinline__ std::uint32_t thread_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

__device__ __forceinline__ WarpPosition position_of_warp() {
  return {blockIdx.x + std::uint64_t{gridDim.x} * (blockIdx.y + gridDim.y * blockIdx.z),
          std::uint64_t{gridDim.x} * gridDim.y * gridDim.z, thread_in_block() / 32,
          (blockDim.x * blockDim.y * blockDim.z + 31) / 32};
}

__device__ __forceinline__ volatile WarpState& state_of_warp(const WarpPlan& plan) {
  std::uint32_t multiprocessor = 0;
  std::uint32_t slot = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(slot));
  return plan.states[(multiprocessor * 64 + slot) % WarpState::count];
}

/// Adds one for the whole warp, and gives the count as it was.
__device__ __forceinline__ std::uint32_t count_once(volatile std::uint32_t& counter) {
  const unsigned lanes = __activemask();
  const std::uint32_t before = counter;
  __syncwarp(lanes);
  counter = before + 1;
  return before;
}

/// The lanes that arrive together also leave together. The clock is taken to run at 2 GHz.
__device__ __forceinline__ void pause_warp(std::uint32_t ns) {
  if (ns == 0) return;
  const unsigned lanes = __activemask();
  const auto start = clock64();
  while (clock64() - start < 2 * std::int64_t{ns}) {
#if __CUDA_ARCH__ >= 700
    __nanosleep(200);
#endif
  }
  __syncwarp(lanes);
}

__device__ __forceinline__ void before_access(const WarpPlan& plan, std::uint64_t pc, void* address,
                                              std::uint32_t bytes, std::uint32_t flags,
                                              bool is_shared) {
  const bool writes = (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0;
  if (plan.conflicts == nullptr && (!writes || plan.delays_stores == 0)) return;
  const WarpPosition at = position_of_warp();
  volatile WarpState& state = state_of_warp(plan);
  if (writes && plan.delays_stores != 0 && at.block < delayed_blocks(at))
    pause_warp(store_delay_ns(at, plan.is_falling != 0, count_once(state.stores)));
  if (plan.conflicts == nullptr) return;
  const bool reads = (flags & SANITIZER_MEMORY_DEVICE_FLAG_READ) != 0;
  const AccessMark mark = mark_of(pc, (at.block * at.warps) * 32 + thread_in_block(),
                                  state.barriers, writes, writes && reads);
  log_access(*plan.conflicts, {mark, pc, at.warps * 32, is_shared},
             reinterpret_cast<std::uint64_t>(address), bytes, at.block);
}

}  // namespace gpuharness::instrument

extern "C" __device__ __attribute__((noinline)) SanitizerPatchResult gpuharness_shake_start(
    void* user_data, std::uint64_t /*pc*/) {
  using namespace gpuharness::instrument;
  if (user_data == nullptr) return SANITIZER_PATCH_SUCCESS;
  const WarpPlan& plan = *static_cast<const WarpPlan*>(user_data);
  const WarpPosition at = position_of_warp();
  volatile WarpState& state = state_of_warp(plan);
  state.barriers = 0;
  state.stores = 0;
  if (plan.delays_start != 0 && at.block < delayed_blocks(at))
    pause_warp(start_delay_ns(at, plan.is_falling != 0));
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __attribute__((noinline)) SanitizerPatchResult gpuharness_shake_barrier(
    void* user_data, std::uint64_t /*pc*/, std::uint32_t /*barrier*/, std::uint32_t /*threads*/,
    std::uint32_t /*flags*/) {
  using namespace gpuharness::instrument;
  if (user_data == nullptr) return SANITIZER_PATCH_SUCCESS;
  const WarpPlan& plan = *static_cast<const WarpPlan*>(user_data);
  const WarpPosition at = position_of_warp();
  const bool is_delayed =
      (plan.delays_start | plan.delays_stores) != 0 && at.block < delayed_blocks(at);
  if (!is_delayed && plan.conflicts == nullptr) return SANITIZER_PATCH_SUCCESS;
  const std::uint32_t before = count_once(state_of_warp(plan).barriers);
  if (is_delayed) pause_warp(barrier_delay_ns(at, plan.is_falling != 0, before));
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __attribute__((noinline)) SanitizerPatchResult gpuharness_shake_global(
    void* user_data, std::uint64_t pc, void* address, std::uint32_t bytes, std::uint32_t flags,
    const void* /*data*/) {
  using namespace gpuharness::instrument;
  if (user_data != nullptr)
    before_access(*static_cast<const WarpPlan*>(user_data), pc, address, bytes, flags, false);
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __attribute__((noinline)) SanitizerPatchResult gpuharness_shake_shared(
    void* user_data, std::uint64_t pc, void* address, std::uint32_t bytes, std::uint32_t flags,
    const void* /*data*/) {
  using namespace gpuharness::instrument;
  if (user_data != nullptr)
    before_access(*static_cast<const WarpPlan*>(user_data), pc, address, bytes, flags, true);
  return SANITIZER_PATCH_SUCCESS;
}
