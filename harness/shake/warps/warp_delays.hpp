#pragma once

#include <shared_mutex>
#include <unordered_map>

#include "harness/shake/shaker.hpp"
#include "harness/shake/warps/warp_budget.hpp"

namespace gpuharness::shake {

/// GPUHARNESS_SHAKE=warps. It patches the program's modules as the WarpBudget says, and gives each
/// shaken launch its schedule. It comes before StreamDelays in the chain, because patching waits
/// for the device.
class WarpDelays : public intercept::Interceptor {
 public:
  WarpDelays(Shaker& shaker, instrument::WarpHooks& hooks)
      : Interceptor(intercept::launch_calls | intercept::transfer_calls | intercept::memory_calls),
        shaker_(shaker),
        hooks_(hooks) {}

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override;
  CUresult transfer(const intercept::TransferCall& call, intercept::Next next) override;
  void prepare_graph(CUgraph graph) override;

  void begin_case(const std::string& name, bool is_replay_target) override;
  void end_case() override;

 private:
  struct Kernel {
    CUmodule module = nullptr;
    bool is_vendors = false;
  };

  struct ModuleTimes {
    std::uint64_t patching_ns = 0;   ///< How long the module took to patch.
    std::uint64_t shaken_at_ns = 0;  ///< When its latest shaken launch was made.
  };

  Kernel kernel_of(const intercept::LaunchCall& call);
  WarpLevel level_of(CUmodule module);
  bool repatch(const std::vector<CUmodule>& modules, WarpLevel level);
  bool is_worth_unpatching(CUmodule module);
  std::vector<CUmodule> modules_of_context(bool patched);
  bool unpatch_for_graph();
  bool has_unpatched_for_room(const intercept::LaunchCall& call, CUresult result);
  void patch_ahead_once(CUstream stream);
  CUdeviceptr prepare(const intercept::LaunchCall& call, std::optional<unsigned>& schedule);
  CUresult launch_and_report_conflicts(const intercept::LaunchCall& call,
                                       std::optional<unsigned> schedule, intercept::Next next);

  Shaker& shaker_;
  instrument::WarpHooks& hooks_;
  /// Launches share it, and patching takes it alone, so that the device stays idle meanwhile.
  std::shared_timed_mutex launching_;
  std::mutex mutex_;  ///< It guards the three members below.
  WarpBudget budget_;
  std::map<CUmodule, ModuleTimes> times_;
  std::map<std::pair<CUfunction, std::uint64_t>, Kernel> kernels_;  ///< With the context's id.
  std::atomic<bool> has_patched_ahead_{false};
  std::atomic<bool> case_has_graph_{false};
  std::atomic<bool> has_patched_graph_{false};  ///< No module may then ever change again.
  /// The stream of a large patched launch, if the device was idle before it and no other stream has
  /// had a launch since. Nothing can then be waiting for the host, so a long wait is safe.
  std::atomic<CUstream> slow_stream_{nullptr};
  std::atomic<std::uint64_t> unshaken_{0};
  std::atomic<std::uint64_t> graph_launches_{0};
};

}  // namespace gpuharness::shake
