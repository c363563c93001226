#include "harness/shake/warps/warp_budget.hpp"

namespace gpuharness::shake {
namespace {

/// Each access costs the same, so the more threads a launch has, the fewer kinds are hooked. A
/// large module takes long to patch, and keeps to one level.
WarpLevel affordable_level(std::uint64_t threads, std::uint64_t cubin_bytes) {
  if (threads > 1 << 20) return WarpLevel::barriers;
  return threads <= 8192 && cubin_bytes <= 1 << 20 ? WarpLevel::shared_stores
                                                   : WarpLevel::global_stores;
}

}  // namespace

void WarpBudget::reset(std::uint64_t first_schedule) {
  *this = {};
  first_schedule_ = first_schedule;
}

WarpBudget::Decision WarpBudget::decide(const Launch& launch) {
  const std::uint64_t threads = intercept::volume(launch.grid) * intercept::volume(launch.block);
  Decision decision{.level = launch.level, .is_large = threads > most_small_threads};
  ModuleUse& module = modules_[launch.module];
  unsigned& of_kernel = shaken_of_kernel_[launch.kernel];
  if (!launch.is_vendors && of_kernel < launches_of_kernel) {
    unsigned& of_shape = shaken_of_shape_[{launch.kernel, launch.grid, launch.block}];
    if (of_shape < (decision.is_large ? launches_of_large_shape : launches_of_small_shape)) {
      ++of_shape;
      decision.schedule = (first_schedule_ + of_kernel++) % instrument::warp_schedules;
    }
  }

  if (decision.schedule) {
    module.tolerated = 0;
    const WarpLevel wanted = affordable_level(threads, launch.cubin_bytes);
    if (wanted < launch.level || (wanted > launch.level && module.patches++ < patches_of_module))
      decision.level = wanted;
  } else if (decision.is_large || ++module.tolerated > tolerated_launches) {
    decision.level = WarpLevel::none;
  }
  return decision;
}

}  // namespace gpuharness::shake
