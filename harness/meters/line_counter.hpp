#pragma once

#include <map>
#include <mutex>

#include "common/debuginfo/cubin.hpp"
#include "common/debuginfo/line_map.hpp"
#include "harness/capture/capture.hpp"
#include "harness/meters/sass_metrics.hpp"

namespace gpuharness::meters {

/// GPUHARNESS_DETAIL=lines. It has CUPTI count in each context from its first launch on, and
/// records the counts by source line at the end of each scope.
class LineCounter : public intercept::Interceptor {
 public:
  LineCounter(intercept::ProcessState& process, capture::Capture& capture);

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override;
  CUresult destroy_context(const intercept::DestroyContextCall& call,
                           intercept::Next next) override;
  void note_case_is_idle() override { record_all(); }
  void note_setup_is_idle() override { record_all(); }

 private:
  struct Context {
    CUcontext handle = nullptr;
    CUdevice device = 0;
    std::uint16_t architecture = 0;
    bool has_launched = false;
  };
  struct Module {
    std::string image;
    std::optional<debuginfo::Cubin> cubin;  ///< It is made when a function of it has run.
    std::map<std::string, debuginfo::LineMap> maps;
  };

  void keep_cubin(std::string_view image);
  void note_launch();
  void record_all();
  void record_context(Context& context);
  void record_function(InstructionCounts& function, const Context& context);
  void give_up(const std::string& why);

  intercept::ProcessState& process_;
  capture::Capture& capture_;
  std::mutex mutex_;  ///< It guards the three members below.
  std::optional<SassMetrics> metrics_;
  std::map<std::uint64_t, Context> contexts_;  ///< By their ids.
  bool has_given_up_ = false;
  /// The driver loads modules during the calls that are made under the other mutex.
  std::mutex modules_mutex_;
  std::map<std::uint32_t, Module> modules_;
};

}  // namespace gpuharness::meters
