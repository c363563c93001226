#pragma once

#include <array>
#include <map>
#include <mutex>

#include "common/protocol/shake_passes.hpp"
#include "harness/instrument/patcher.hpp"
#include "harness/instrument/warp_plan.h"
#include "harness/intercept/calls.hpp"

namespace gpuharness::instrument {

/// How much of a module is patched. Each level includes those before it, and costs more.
enum class WarpLevel : std::size_t { none = 0, barriers = 2, global_stores = 3, shared_stores = 4 };

/// The host's side of the hooks in warp_patch.cuh.
class WarpHooks final : private Patcher::Listener {
 public:
  /// While it lives, the calling thread's launch follows a WarpPlan in device memory.
  class UsePlan {
   public:
    explicit UsePlan(CUdeviceptr plan) { plan_of_thread_ = plan; }
    UsePlan(const UsePlan&) = delete;
    UsePlan& operator=(const UsePlan&) = delete;
    ~UsePlan() { plan_of_thread_ = 0; }
  };

  /// Call it before CUDA starts. Throws as Patcher::start() does. The hooks are never destroyed.
  static WarpHooks& start(bool finds_conflicts) { return *new WarpHooks(finds_conflicts); }

  Patcher& patcher() { return patcher_; }

  /// The device must be idle.
  void patch(CUmodule module, WarpLevel level);

  /// The plan of one schedule in the current context. It is 0 until a module has been patched.
  CUdeviceptr plan(unsigned schedule);

  /// Makes a plan that also logs conflicts. Without a schedule it delays nothing. The device must
  /// be idle for this and for conflicts(), which reads the log once that launch has ended.
  CUdeviceptr plan_with_log(std::optional<unsigned> schedule);
  protocol::Conflicts conflicts(const intercept::LaunchCall& launch, CUmodule module);

 private:
  explicit WarpHooks(bool finds_conflicts)
      : finds_conflicts_(finds_conflicts), patcher_(Patcher::start(*this, finds_conflicts)) {}

  const void* data_for_launch(CUcontext context, CUmodule module, const char* symbol) override;
  CUdeviceptr plans_of_current_context();

  static inline thread_local CUdeviceptr plan_of_thread_ = 0;
  const bool finds_conflicts_;
  Patcher& patcher_;
  std::mutex mutex_;
  /// By the id of a context: one plan for each schedule, one for a log, and then the WarpStates.
  std::map<std::uint64_t, CUdeviceptr> plans_;
  CUdeviceptr log_ = 0;
};

}  // namespace gpuharness::instrument
