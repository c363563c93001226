#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <span>

#include "harness/capture/capture.hpp"
#include "harness/meters/loaded_cubins.hpp"
#include "harness/meters/sass_metrics.hpp"

namespace gpuharness::meters {

/// GPUHARNESS_DETAIL=lines. It has CUPTI count in each context from its first launch on, and
/// records the counts by source line at the end of each scope.
class LineCounter : public intercept::Interceptor {
 public:
  LineCounter(intercept::ProcessState& process, capture::Capture& capture);

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override;
  CUresult upload_graph(const intercept::UploadGraphCall& call, intercept::Next next) override;
  CUresult destroy_context(const intercept::DestroyContextCall& call,
                           intercept::Next next) override;
  void prepare_graph(CUgraph graph) override;
  void prepare_capture() override;
  void note_unloading() override;
  void note_case_is_idle() override { record_all(); }
  void note_setup_is_idle() override { record_all(); }

 private:
  struct Context {
    CUcontext handle = nullptr;
    CUdevice device = 0;
    std::uint16_t architecture = 0;
    bool has_launched = false;
    std::optional<Patching> patching;                   ///< It is empty while CUPTI does not count.
    std::set<std::pair<CUmodule, CUfunction>> kernels;  ///< Those that have been prepared.
    std::set<CUmodule> whole_modules;                   ///< All of their kernels have been patched.
  };

  Context* current_context();
  bool wait_until_idle(const Context& context);
  bool stop_counting(Context& context);
  void prepare_to_count(std::span<const intercept::LaunchCall> launches, bool is_for_graph);
  void patch(Context& context, std::span<const intercept::LaunchCall> launches, bool is_for_graph);
  void record_all();
  void record_context(Context& context);
  void record_function(const InstructionCounts& function, const Context& context);
  void note_gap(const std::string& text);
  void give_up(const std::string& why);

  intercept::ProcessState& process_;
  capture::Capture& capture_;
  std::mutex mutex_;  ///< It guards the three members below.
  std::optional<SassMetrics> metrics_;
  std::map<std::uint64_t, Context> contexts_;  ///< By their ids.
  bool has_given_up_ = false;
  std::atomic<bool> has_noted_gap_{false};  ///< In this scope.
  std::atomic<bool> is_after_upload_{false};
  /// Launches share it, so that none slips through while CUPTI is being restarted.
  std::shared_mutex launching_;
  LoadedCubins cubins_;
};

}  // namespace gpuharness::meters
