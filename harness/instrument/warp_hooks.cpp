#include "harness/instrument/warp_hooks.hpp"

#include "common/debuginfo/device_lines.hpp"
#include "common/os/text.hpp"
#include "harness/instrument/conflict_log.h"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/kernel_info.hpp"

namespace gpuharness::instrument {
namespace {

/// A WarpLevel is a number of these.
std::array<Patcher::Hook, 4> warp_hooks(bool finds_conflicts) {
  const char* delay = "gpuharness_shake_access";
  return {{{Patcher::Site::block_entry, "gpuharness_shake_start"},
           {Patcher::Site::barrier_release, "gpuharness_shake_barrier"},
           {Patcher::Site::global_access, finds_conflicts ? "gpuharness_log_global" : delay},
           {Patcher::Site::shared_access, finds_conflicts ? "gpuharness_log_shared" : delay}}};
}

constexpr std::uint64_t offset_of_states = (warp_schedules + 1) * sizeof(WarpPlan);

// NOLINTBEGIN(performance-no-int-to-ptr)
WarpPlan plan_for(std::optional<unsigned> schedule, CUdeviceptr plans, CUdeviceptr log) {
  WarpPlan plan{reinterpret_cast<WarpState*>(plans + offset_of_states),
                reinterpret_cast<ConflictLog*>(log)};
  if (!schedule) return plan;
  plan.delays_stores = *schedule / 2;
  plan.delays_start = 1 - plan.delays_stores;
  plan.is_falling = *schedule % 2;
  return plan;
}
// NOLINTEND(performance-no-int-to-ptr)

std::string index_text(std::uint64_t position, const journal::Dim3& size) {
  const std::uint64_t row = position / size[0];
  return os::coordinates_text(journal::Dim3{static_cast<std::uint32_t>(position % size[0]),
                                            static_cast<std::uint32_t>(row % size[1]),
                                            static_cast<std::uint32_t>(row / size[1])});
}

protocol::DeviceAccess access_in(AccessMark mark, const intercept::LaunchCall& launch,
                                 const std::optional<CodePlace>& place) {
  using Kind = protocol::DeviceAccess::Kind;
  protocol::DeviceAccess access{is_write(mark) ? Kind::write : Kind::read};
  if (is_atomic(mark)) access.kind = Kind::atomic;
  if (place) access.frames = debuginfo::device_frames(place->cubin, place->function, place->offset);
  const std::uint64_t threads = (intercept::volume(launch.block) + 31) / 32 * 32;
  if (threads * intercept::volume(launch.grid) > markable_threads) return access;
  access.block = index_text(thread_of(mark) / threads, launch.grid);
  access.thread = index_text(thread_of(mark) % threads, launch.block);
  return access;
}

}  // namespace

const void* WarpHooks::data_for_launch(CUcontext /*context*/, CUmodule /*module*/,
                                       const char* /*symbol*/) {
  // The harness's own kernels may be launched on the way.
  if (intercept::InternalCalls::active()) return nullptr;
  return reinterpret_cast<const void*>(plan_of_thread_);  // NOLINT(performance-no-int-to-ptr)
}

CUdeviceptr WarpHooks::plans_of_current_context() {
  const std::uint64_t context = intercept::Driver::installed().current_context_id();
  const std::lock_guard lock(mutex_);
  return plans_[context];
}

void WarpHooks::patch(CUmodule module, WarpLevel level) {
  const intercept::Driver& driver = intercept::Driver::installed();
  const intercept::InternalCalls internal;
  CUdeviceptr memory = 0;
  if (plans_of_current_context() == 0 &&
      driver.call("cuMemAlloc_v2", &memory,
                  offset_of_states + WarpState::count * sizeof(WarpState)) == CUDA_SUCCESS) {
    std::array<WarpPlan, warp_schedules> plans{};
    for (unsigned i = 0; i < warp_schedules; ++i) plans.at(i) = plan_for(i, memory, 0);
    driver.call("cuMemcpy", memory, plans.data(), sizeof plans);
    driver.synchronize_context();
    const std::uint64_t context = driver.current_context_id();
    const std::lock_guard lock(mutex_);
    plans_[context] = memory;
  }
  const auto hooks = warp_hooks(finds_conflicts_);
  patcher_.patch(module, std::span(hooks).first(static_cast<std::size_t>(level)));
}

CUdeviceptr WarpHooks::plan(unsigned schedule) {
  const CUdeviceptr plans = plans_of_current_context();
  return plans != 0 ? plans + schedule * sizeof(WarpPlan) : 0;
}

CUdeviceptr WarpHooks::plan_with_log(std::optional<unsigned> schedule) {
  const intercept::Driver& driver = intercept::Driver::installed();
  const intercept::InternalCalls internal;
  const CUdeviceptr plans = plans_of_current_context();
  if (plans == 0 || driver.call("cuMemAlloc_v2", &log_, sizeof(ConflictLog)) != CUDA_SUCCESS)
    return 0;
  const WarpPlan logging = plan_for(schedule, plans, log_);
  driver.call("cuMemsetD8_v2", log_, std::uint8_t{0}, sizeof(ConflictLog));
  driver.call("cuMemcpy", plan(warp_schedules), &logging, sizeof logging);
  driver.synchronize_context();
  return plan(warp_schedules);
}

protocol::Conflicts WarpHooks::conflicts(const intercept::LaunchCall& launch, CUmodule module) {
  const intercept::InternalCalls internal;
  std::array<LoggedConflict, ConflictLog::most_conflicts> logged{};
  intercept::Driver::installed().call("cuMemcpy", logged.data(), log_, sizeof logged);
  const char* symbol = intercept::kernel_symbol(launch);
  const auto locate = [&](std::uint64_t pc) {
    const auto in_kernel = patcher_.locate(module, symbol != nullptr ? symbol : "", pc, false);
    return in_kernel ? in_kernel : patcher_.locate(module, "", pc, true);
  };
  // Code has other addresses in each process, so the id is made from the offsets.
  const auto name_of = [](const std::optional<CodePlace>& place) {
    return place ? place->function + "+" + std::to_string(place->offset) : "";
  };
  protocol::Conflicts found;
  for (const LoggedConflict& conflict : logged) {
    if (conflict.count == 0) continue;
    const auto earlier = locate(pc_of(conflict.earlier, conflict.later_pc));
    const auto later = locate(conflict.later_pc);
    found.push_back({os::stable_hash(name_of(earlier) + " " + name_of(later)),
                     access_in(conflict.earlier, launch, earlier),
                     access_in(conflict.later, launch, later), conflict.is_shared != 0,
                     conflict.count});
  }
  return found;
}

}  // namespace gpuharness::instrument
