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

__device__ __forceinline__ WarpState& state_of_warp(const WarpPlan& plan) {
  std::uint32_t multiprocessor = 0;
  std::uint32_t slot = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(slot));
  return plan.states[(multiprocessor * 64 + slot) % WarpState::count];
}

/// The lanes that arrive together also leave together. The clock is taken to run at 2 GHz.
__device__ __forceinline__ void pause_warp(std::uint32_t ns) {
  const unsigned lanes = __activemask();
  const auto start = static_cast<std::uint32_t>(clock64());
  while (static_cast<std::uint32_t>(clock64()) - start < 2 * ns) {
#if __CUDA_ARCH__ >= 700
    __nanosleep(200);
#endif
  }
  __syncwarp(lanes);
}

/// Adds one to `counter` for the whole warp.
__device__ __forceinline__ void pause_and_count(std::uint32_t ns, std::uint32_t& counter) {
  const std::uint32_t before = counter;
  pause_warp(ns);
  counter = before + 1;
}

__device__ __forceinline__ void delay_store(const WarpPlan& plan, std::uint32_t flags) {
  if ((flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) == 0 || plan.delays_stores == 0) return;
  WarpState& state = state_of_warp(plan);
  if (const std::uint32_t ns = store_delay_ns(state); ns != 0) pause_and_count(ns, state.stores);
}

__device__ __forceinline__ void delay_and_log(const WarpPlan& plan, std::uint64_t pc, void* address,
                                              std::uint32_t bytes, std::uint32_t flags,
                                              bool is_shared) {
  delay_store(plan, flags);
  if (plan.conflicts == nullptr) return;
  const WarpPosition at = position_of_warp();
  const bool writes = (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0;
  const bool reads = (flags & SANITIZER_MEMORY_DEVICE_FLAG_READ) != 0;
  const AccessMark mark = mark_of(pc, (at.block * at.warps) * 32 + thread_in_block(),
                                  state_of_warp(plan).barriers, writes, writes && reads);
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
  state_of_warp(plan) = first_state(at, plan);
  pause_warp(start_delay_ns(at, plan));
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __attribute__((noinline)) SanitizerPatchResult gpuharness_shake_barrier(
    void* user_data, std::uint64_t /*pc*/, std::uint32_t /*barrier*/, std::uint32_t /*threads*/,
    std::uint32_t /*flags*/) {
  using namespace gpuharness::instrument;
  if (user_data == nullptr) return SANITIZER_PATCH_SUCCESS;
  WarpState& state = state_of_warp(*static_cast<const WarpPlan*>(user_data));
  pause_and_count(barrier_delay_ns(state), state.barriers);
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __attribute__((noinline)) SanitizerPatchResult gpuharness_shake_access(
    void* user_data, std::uint64_t /*pc*/, void* /*address*/, std::uint32_t /*bytes*/,
    std::uint32_t flags, const void* /*data*/) {
  using namespace gpuharness::instrument;
  if (user_data != nullptr) delay_store(*static_cast<const WarpPlan*>(user_data), flags);
  return SANITIZER_PATCH_SUCCESS;
}

/// These two take the place of gpuharness_shake_access in a replay that looks for conflicts.
extern "C" __device__ __attribute__((noinline)) SanitizerPatchResult gpuharness_log_global(
    void* user_data, std::uint64_t pc, void* address, std::uint32_t bytes, std::uint32_t flags,
    const void* /*data*/) {
  using namespace gpuharness::instrument;
  if (user_data != nullptr)
    delay_and_log(*static_cast<const WarpPlan*>(user_data), pc, address, bytes, flags, false);
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __attribute__((noinline)) SanitizerPatchResult gpuharness_log_shared(
    void* user_data, std::uint64_t pc, void* address, std::uint32_t bytes, std::uint32_t flags,
    const void* /*data*/) {
  using namespace gpuharness::instrument;
  if (user_data != nullptr)
    delay_and_log(*static_cast<const WarpPlan*>(user_data), pc, address, bytes, flags, true);
  return SANITIZER_PATCH_SUCCESS;
}
