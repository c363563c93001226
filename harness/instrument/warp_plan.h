#pragma once

#include <cstdint>

#if defined(__CUDACC__) || defined(__CUDA__)
#define GPUHARNESS_EITHER_SIDE __host__ __device__ inline
#else
#define GPUHARNESS_EITHER_SIDE inline
#endif

/// The delays of GPUHARNESS_SHAKE=warps. The device patch (warp_patch.cuh) computes them, and unit
/// tests on the host.
///
/// There are four schedules. Two let the warps of a launch start one after another, in rising and
/// in falling order, which tries both orders of any two. The other two let all warps start
/// together and make their first stores in those orders, so that every load before such a store
/// comes before all of them. That is what loses an update. After each barrier, all four let the
/// warps of the block go on one after another.
namespace gpuharness::instrument {

constexpr unsigned warp_schedules = 4;

/// Each warp is delayed at so many barriers and stores, and no more.
constexpr std::uint32_t delayed_barriers = 32;
constexpr std::uint32_t delayed_stores = 8;

struct ConflictLog;

/// The delays that await a warp, and what it has done so far. The delays are worked out when the
/// warp starts, so that the hooks in the middle of a kernel stay small. There is one state for each
/// place in which a warp can be resident.
struct WarpState {
  static constexpr unsigned count = 256 * 64;
  std::uint32_t barriers;
  std::uint32_t stores;
  std::uint32_t turn_ns;  ///< The wait after a barrier, in the schedule's order.
  std::uint32_t reversed_turn_ns;
  std::uint32_t first_store_ns;
  std::uint32_t later_store_ns;
};

/// What the hooks are given for one launch.
struct WarpPlan {
  WarpState* states;
  ConflictLog* conflicts;  ///< It is null unless a replay looks for conflicts.
  std::uint32_t delays_start;
  std::uint32_t delays_stores;
  std::uint32_t is_falling;
};

struct WarpPosition {
  std::uint64_t block;  ///< Blocks and warps are numbered with x running fastest.
  std::uint64_t blocks;
  std::uint32_t warp;
  std::uint32_t warps;  ///< In each block.
};

GPUHARNESS_EITHER_SIDE std::uint32_t smaller(std::uint64_t a, std::uint32_t b) {
  return a < b ? static_cast<std::uint32_t>(a) : b;
}

/// Later blocks run without delays, so that the cost does not grow with the grid.
GPUHARNESS_EITHER_SIDE std::uint32_t delayed_blocks(const WarpPosition& at) {
  return smaller(at.blocks, smaller(16384 / at.warps, 2048));
}

/// The time between two neighbouring warps of a block.
GPUHARNESS_EITHER_SIDE std::uint32_t warp_step_ns(const WarpPosition& at) {
  return smaller(128'000 / at.warps, 32'000);
}

GPUHARNESS_EITHER_SIDE std::uint32_t turn_in_block_ns(const WarpPosition& at, bool is_falling) {
  return (is_falling ? at.warps - 1 - at.warp : at.warp) * warp_step_ns(at);
}

/// Blocks take strict turns if that fits into `span_ns`, and otherwise overlap.
GPUHARNESS_EITHER_SIDE std::uint32_t block_step_ns(const WarpPosition& at, std::uint32_t span_ns) {
  return smaller(span_ns / delayed_blocks(at), at.warps * warp_step_ns(at));
}

GPUHARNESS_EITHER_SIDE std::uint32_t turn_in_grid_ns(const WarpPosition& at, bool is_falling,
                                                     std::uint32_t span_ns) {
  const auto block = static_cast<std::uint32_t>(at.block);
  return (is_falling ? delayed_blocks(at) - 1 - block : block) * block_step_ns(at, span_ns) +
         turn_in_block_ns(at, is_falling);
}

GPUHARNESS_EITHER_SIDE std::uint32_t start_delay_ns(const WarpPosition& at, const WarpPlan& plan) {
  if (plan.delays_start == 0 || at.block >= delayed_blocks(at)) return 0;
  return turn_in_grid_ns(at, plan.is_falling != 0, 1'024'000);
}

/// The first store spreads the warps out. Each later one waits as long as that spread, so that the
/// time between a load and its store still overlaps that of every other warp.
GPUHARNESS_EITHER_SIDE WarpState first_state(const WarpPosition& at, const WarpPlan& plan) {
  constexpr std::uint32_t span_ns = 256'000;
  constexpr std::uint32_t time_to_load_ns = 32'000;
  WarpState state{};
  if ((plan.delays_start | plan.delays_stores) == 0 || at.block >= delayed_blocks(at)) return state;
  state.turn_ns = turn_in_block_ns(at, plan.is_falling != 0);
  state.reversed_turn_ns = turn_in_block_ns(at, plan.is_falling == 0);
  if (plan.delays_stores == 0) return state;
  state.first_store_ns = time_to_load_ns + turn_in_grid_ns(at, plan.is_falling != 0, span_ns);
  state.later_store_ns = turn_in_grid_ns({0, at.blocks, 0, at.warps}, true, span_ns);
  return state;
}

/// The order turns round at every second barrier, so that a loop with one or two sees both orders.
GPUHARNESS_EITHER_SIDE std::uint32_t barrier_delay_ns(const WarpState& state) {
  if (state.barriers >= delayed_barriers) return 0;
  return state.barriers / 2 % 2 == 0 ? state.turn_ns : state.reversed_turn_ns;
}

GPUHARNESS_EITHER_SIDE std::uint32_t store_delay_ns(const WarpState& state) {
  if (state.stores >= delayed_stores) return 0;
  return state.stores == 0 ? state.first_store_ns : state.later_store_ns;
}

}  // namespace gpuharness::instrument
