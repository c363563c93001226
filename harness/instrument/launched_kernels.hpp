#pragma once

#include <atomic>
#include <set>
#include <string>

#include "common/os/stack.hpp"
#include "harness/instrument/patcher.hpp"
#include "harness/intercept/calls.hpp"

namespace gpuharness::instrument {

/// The base of the watches that have one hook log what a launch does. It patches the modules, and
/// remembers which kernels ran, so that a logged instruction can be found. The caller lets only one
/// launch run at a time.
class LaunchedKernels : private Patcher::Listener {
 public:
  /// Patches the module of a kernel that is about to be launched.
  void prepare(const intercept::LaunchCall& launch);

  /// Finds an instruction of the launch that has just been reported on.
  std::optional<CodePlace> locate(std::uint64_t pc);

 protected:
  /// With `for_graphs`, every module is patched as soon as it is loaded.
  LaunchedKernels(Patcher::Hook hook, bool for_graphs);
  ~LaunchedKernels() = default;

  /// The hook gets `log` in the launches that follow in the calling thread's context.
  void watch_with(CUdeviceptr log);
  void stop_watching() { watched_context_ = nullptr; }

  /// Makes locate() refer to the kernels since the last call, and returns whether there were any.
  bool end_launch();

  /// Gives the module the hook, unless it has it already.
  void patch(CUmodule module);

  Patcher& patcher() { return patcher_; }

 private:
  using Kernels = std::set<std::pair<CUmodule, std::string>>;

  const void* data_for_launch(CUcontext context, CUmodule module, const char* symbol) override;
  void module_loaded(CUmodule module) override;
  void context_ends(CUcontext context) override;

  const Patcher::Hook hook_;
  const bool for_graphs_;
  std::atomic<CUcontext> watched_context_{nullptr};
  CUdeviceptr watched_log_ = 0;
  Kernels kernels_;
  Kernels reported_kernels_;
  Patcher& patcher_;
};

}  // namespace gpuharness::instrument
