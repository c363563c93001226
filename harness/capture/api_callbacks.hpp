#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <functional>

#include "common/journal/launch_stacks.hpp"
#include "harness/capture/attribution.hpp"
#include "harness/capture/child_processes.hpp"
#include "harness/capture/code_hashes.hpp"
#include "harness/capture/cupti_library.hpp"
#include "harness/capture/indirect_memory.hpp"
#include "harness/capture/parents_in_graphs.hpp"
#include "harness/capture/sink.hpp"
#include "harness/intercept/call_stacks.hpp"
#include "harness/intercept/entry_points.hpp"
#include "harness/intercept/process_state.hpp"

namespace gpuharness::capture {

/// Records API calls and launches from CUPTI's callbacks, and keeps track of contexts and streams.
/// The callbacks run on the calling thread, so a launch is in the journal before the driver sees
/// it. CUPTI's own API activity records would be lost in a crash.
class ApiCallbacks {
 public:
  /// The first `detailed_launches` of each scope are recorded with their arguments. If that is not
  /// 0, every call also gets its stack. Otherwise only launches, allocations, errors and the calls
  /// inside a region do. `on_first_context` runs inside the driver, so it must make no CUDA call.
  ApiCallbacks(const Cupti& cupti, intercept::ProcessState& process, Sink& sink,
               Attribution& attribution, std::uint64_t detailed_launches,
               void (*on_first_context)())
      : cupti_(cupti),
        process_(process),
        sink_(sink),
        attribution_(attribution),
        detailed_launches_(detailed_launches),
        on_first_context_(on_first_context) {}

  /// The object must then live to the end of the process. Throws std::runtime_error.
  void subscribe();
  void unsubscribe() const { cupti_.unsubscribe(subscriber_); }

  /// `action` is called before the program instantiates a graph that would fault if it were traced.
  void on_untraceable_graph(std::function<void()> action) {
    on_untraceable_graph_ = std::move(action);
  }

  /// `action` is called before each 3D batch of copies.
  void on_3d_batch(std::function<void()> action) { on_3d_batch_ = std::move(action); }

  /// `action` is given each cubin that is loaded, which is valid only during the call.
  void on_cubin(std::function<void(std::string_view)> action) { on_cubin_ = std::move(action); }

  /// Whether CUPTI has reported any of the harness's own calls, which proves that it works.
  bool has_seen_internal_call() const { return seen_internal_call_; }

  /// Names in the journal what the current scope may have done that CUPTI does not report.
  void record_unreported_work();

  /// Does the work of Capture::record_memory().
  void record_memory(journal::Memory change, CUcontext context);

 private:
  struct EntryPoint {
    intercept::Role role = intercept::Role::other;
    bool per_thread = false;  ///< It is the "_ptsz" twin, for the per-thread default stream.
  };
  struct ThreadState;

  static ThreadState& this_thread();

  void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
  void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data);
  void on_internal_call(intercept::Role role, const CUpti_CallbackData& data);
  void enter_call(ThreadState& thread, EntryPoint entry, bool is_driver,
                  const CUpti_CallbackData& data);
  void leave_call(ThreadState& thread, EntryPoint entry, bool is_driver,
                  const CUpti_CallbackData& data);
  void before_driver_call(intercept::Role role, bool is_outermost, const CUpti_CallbackData& data);
  void after_success(EntryPoint entry, const CUpti_CallbackData& data);
  void begin_launch(ThreadState& thread, EntryPoint entry, const CUpti_CallbackData& data);
  void end_launch(ThreadState& thread, intercept::Role role, int result,
                  const CUpti_CallbackData& data);

  void add_context(CUcontext context);
  std::uint32_t stream_id(ThreadState& thread, CUcontext context, CUstream stream);
  journal::TextId intern_call_name(ThreadState& thread, const char* name);
  void record_stack(std::uint32_t correlation);
  void record_arguments(std::uint32_t correlation, const intercept::LaunchCall& launch);

  const Cupti& cupti_;
  intercept::ProcessState& process_;
  Sink& sink_;
  Attribution& attribution_;
  const std::uint64_t detailed_launches_;
  void (*const on_first_context_)();

  CUpti_SubscriberHandle subscriber_ = nullptr;
  pid_t subscribed_in_ = 0;
  std::array<EntryPoint, 2048> entry_points_;  ///< Indexed by CUPTI's callback id.
  intercept::CallStacks stacks_;
  journal::LaunchStacks launch_stacks_{process_.journal};
  /// Allocations and other calls must not use up the unwindings that are allowed for launches.
  journal::LaunchStacks call_stacks_{process_.journal};
  IndirectMemory indirect_memory_{cupti_, sink_, attribution_};
  ChildProcesses children_;
  ParentsInGraphs parents_;
  CodeHashes code_hashes_;
  std::function<void(std::string_view)> on_cubin_;
  std::function<void()> on_untraceable_graph_;
  std::function<void()> on_3d_batch_;
  std::atomic<bool> seen_context_{false};
  std::atomic<bool> seen_internal_call_{false};
  std::atomic<bool> seen_conditional_graph_{false};
  std::atomic<bool> seen_managed_memory_{false};
};

}  // namespace gpuharness::capture
