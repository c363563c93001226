#include "harness/shake/warps/warp_delays.hpp"

#include "common/os/library_code.hpp"
#include "common/protocol/packing.hpp"
#include "harness/intercept/kernel_module.hpp"

namespace gpuharness::shake {

using settings::Shake;

WarpDelays::Kernel WarpDelays::kernel_of(const intercept::LaunchCall& call) {
  const std::pair key(call.function, shaker_.driver.current_context_id());
  std::unique_lock lock(mutex_);
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
  lock.unlock();
  const os::Stack stack = os::parse_stack(shaker_.stacks.take());
  const Kernel kernel{intercept::module_of(call),
                      std::any_of(stack.begin(), stack.end(), os::is_in_nvidia_compute_library)};
  lock.lock();
  return kernels_[key] = kernel;
}

WarpLevel WarpDelays::level_of(CUmodule module) {
  const auto known = hooks_.patcher().module(module);
  return static_cast<WarpLevel>(known ? known->hooks : 0);
}

/// Returns whether the device was idle, and the modules have been changed.
bool WarpDelays::repatch(const std::vector<CUmodule>& modules, WarpLevel level) {
  if (has_patched_graph_ || (case_has_graph_ && level != WarpLevel::none)) return false;
  const os::Seconds limit =
      slow_stream_.exchange(nullptr) != nullptr ? os::Seconds(5) : Shaker::usual_patience;
  const std::unique_lock alone(launching_, Shaker::usual_patience);
  if (!alone || !shaker_.wait_until_idle(limit)) return false;
  for (CUmodule module : modules) {
    const std::uint64_t start = os::now_ns();
    hooks_.patch(module, level);
    const std::lock_guard lock(mutex_);
    if (level != WarpLevel::none) times_[module].patching_ns = os::now_ns() - start;
  }
  return true;
}

/// A large module takes tens of milliseconds to patch again. So it keeps its patches until its
/// launches, from the latest shaken one on, have taken as long. The device must be idle.
bool WarpDelays::is_worth_unpatching(CUmodule module) {
  const std::lock_guard lock(mutex_);
  const ModuleTimes& times = times_[module];
  return os::now_ns() - times.shaken_at_ns > times.patching_ns;
}

/// Gives the patched modules, or else as many of the others as can be patched in a moment.
std::vector<CUmodule> WarpDelays::modules_of_context(bool patched) {
  const intercept::InternalCalls internal;
  CUcontext context = nullptr;
  shaker_.driver.current_context(&context);
  std::uint64_t room = 2 << 20;
  std::vector<CUmodule> modules;
  for (const auto& module : hooks_.patcher().modules()) {
    if (module.context != context || module.is_harness_own || (module.hooks > 0) != patched)
      continue;
    if (!patched && module.cubin_bytes > room) continue;
    room -= patched ? 0 : module.cubin_bytes;
    modules.push_back(module.handle);
  }
  return modules;
}

/// An executable graph keeps its kernels as they were when it was made, and may fault if their
/// module has changed since. So graphs are made and launched with no module patched, and the rest
/// of their case patches none. Returns whether no module is patched.
bool WarpDelays::unpatch_for_graph() {
  case_has_graph_ = true;
  const auto patched = modules_of_context(true);
  if (patched.empty()) return true;
  shaker_.hold.end();
  return repatch(patched, WarpLevel::none);
}

void WarpDelays::prepare_graph(CUgraph /*graph*/) {
  if (!unpatch_for_graph()) has_patched_graph_ = true;
}

/// A module cannot be patched while `streams` holds another stream back. So that both kinds can
/// work on one launch, small modules are patched before the first work of a case.
void WarpDelays::patch_ahead_once(CUstream stream) {
  if (!shaker_.settings.shaking(Shake::streams) || has_patched_ahead_.exchange(true)) return;
  const auto modules = modules_of_context(false);
  if (!modules.empty() && shaker_.may_wait_before(stream))
    repatch(modules, WarpLevel::global_stores);
}

CUresult WarpDelays::transfer(const intercept::TransferCall& call, intercept::Next next) {
  patch_ahead_once(call.stream);
  return next();
}

/// Patches or unpatches the launch's module, and gives the launch's plan, or 0 if it has none.
CUdeviceptr WarpDelays::prepare(const intercept::LaunchCall& call,
                                std::optional<unsigned>& schedule) {
  const Kernel kernel = kernel_of(call);
  const auto module = hooks_.patcher().module(kernel.module);
  const auto level = static_cast<WarpLevel>(module ? module->hooks : 0);
  std::unique_lock lock(mutex_);
  const auto decision =
      budget_.decide({call.function, kernel.module, call.grid, call.block,
                      module ? module->cubin_bytes : 0, level, kernel.is_vendors});
  lock.unlock();

  const bool is_slow = decision.is_large && decision.level != WarpLevel::none;
  // Leaving a large launch at too high a level would cost more than a lost race between streams.
  const bool is_urgent = decision.is_large && level > decision.level &&
                         (decision.level == WarpLevel::none || level == WarpLevel::shared_stores);
  if ((decision.level != level || is_slow) && (shaker_.may_wait_before(call.stream) || is_urgent)) {
    const bool is_idle = repatch({}, decision.level);
    const bool is_changed =
        is_idle && decision.level != level &&
        (decision.level != WarpLevel::none || is_worth_unpatching(kernel.module));
    if (is_changed) repatch({kernel.module}, decision.level);
    if (is_idle && decision.is_large && level_of(kernel.module) != WarpLevel::none)
      slow_stream_ = call.stream;
  }
  if (!decision.schedule) return 0;

  lock.lock();
  times_[kernel.module].shaken_at_ns = os::now_ns();
  lock.unlock();

  const WarpLevel reached = level_of(kernel.module);
  // Without hooks on stores, only the schedules that delay the start do anything.
  const unsigned possible =
      reached == WarpLevel::barriers ? *decision.schedule % 2 : *decision.schedule;
  const CUdeviceptr plan = reached != WarpLevel::none ? hooks_.plan(possible) : 0;
  if (plan == 0) ++unshaken_;
  if (!shaker_.disturbances.admit(Shake::warps, journal::Operation::launch, possible, &call) ||
      plan == 0)
    return 0;
  schedule = possible;
  return plan;
}

CUresult WarpDelays::launch_and_report_conflicts(const intercept::LaunchCall& call,
                                                 std::optional<unsigned> schedule,
                                                 intercept::Next next) {
  CUmodule module = kernel_of(call).module;
  shaker_.hold.end();
  if (!repatch({module}, WarpLevel::shared_stores)) return next();
  const instrument::WarpHooks::UsePlan use(hooks_.plan_with_log(schedule));
  const CUresult result = next();
  shaker_.hold.end();
  if (result == CUDA_SUCCESS && shaker_.wait_until_idle(shaker_.settings.wait)) {
    os::write_file(shaker_.disturbances.request().report_file,
                   protocol::pack(hooks_.conflicts(call, module)));
  }
  return result;
}

/// A patched kernel may need more registers, and a launch that fills the device then no longer
/// fits.
bool WarpDelays::has_unpatched_for_room(const intercept::LaunchCall& call, CUresult result) {
  if (call.is_graph || (result != CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE &&
                        result != CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES))
    return false;
  CUmodule module = kernel_of(call).module;
  if (level_of(module) == WarpLevel::none) return false;
  ++unshaken_;
  shaker_.hold.end();
  return repatch({module}, WarpLevel::none);
}

CUresult WarpDelays::launch(const intercept::LaunchCall& call, intercept::Next next) {
  if (slow_stream_ != call.stream) slow_stream_ = nullptr;
  std::optional<unsigned> schedule;
  CUdeviceptr plan = 0;
  if (call.is_graph) {
    ++graph_launches_;
    unpatch_for_graph();
  } else {
    patch_ahead_once(call.stream);
    plan = prepare(call, schedule);
    if (shaker_.disturbances.in_target() &&
        call.number == shaker_.disturbances.request().watched_launch)
      return launch_and_report_conflicts(call, schedule, next);
  }
  std::shared_lock not_while_patching(launching_);
  const instrument::WarpHooks::UsePlan use(plan);
  const CUresult result = next();
  not_while_patching.unlock();
  return has_unpatched_for_room(call, result) ? next() : result;
}

void WarpDelays::begin_case(const std::string& name, bool /*is_replay_target*/) {
  const std::lock_guard lock(mutex_);
  budget_.reset(shaker_.settings.seed.value_or(0) + os::stable_hash(name) / 256);
  kernels_.clear();
  has_patched_ahead_ = case_has_graph_ = false;
  slow_stream_ = nullptr;
}

void WarpDelays::end_case() {
  std::string why = hooks_.patcher().problem();
  if (why.empty() && (case_has_graph_ || has_patched_graph_))
    why = "kernels are not patched once a graph has been made";
  shaker_.note_left_alone(unshaken_, "launch", "launches",
                          "ran without warp delays, because " +
                              (why.empty() ? "the kernel could not be patched at that time" : why));
  shaker_.note_left_alone(graph_launches_, "graph launch", "graph launches",
                          "ran without warp delays, as all graphs do");
}

}  // namespace gpuharness::shake
