#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>

#include "common/settings/settings.hpp"
#include "harness/capture/attribution.hpp"
#include "harness/capture/cupti_library.hpp"
#include "harness/capture/library_list.hpp"
#include "harness/capture/sink.hpp"
#include "harness/intercept/process_state.hpp"

namespace gpuharness::capture {

/// Records the process's CUDA work through CUPTI, and waits for that work at the end of each scope.
/// The waiting also works without CUPTI, for the launches that the chain has recorded.
///
/// It creates no context, clears no error, and makes no call on a test's thread that the test could
/// notice. Once CUPTI has been started, the object must live to the end of the process.
class Capture {
 public:
  explicit Capture(intercept::ProcessState& process) : process_(process), sink_(process.journal) {}

  /// Starts CUPTI and records into the journal. This cannot be undone: cuda-gdb can no longer debug
  /// this process's kernels. Throws std::runtime_error with the cause and a remedy.
  void start(const settings::Settings& settings);

  /// Call it before start(). `action` is then given each cubin that is loaded.
  void on_cubin(std::function<void(std::string_view)> action) { on_cubin_ = std::move(action); }

  /// Gives null before start(), and once the program has taken CUPTI for itself.
  const Cupti* cupti() const;

  /// Starts CUPTI for the sake of a region, unless it is running already. If it was not, its
  /// records stay out of the journal. Throws std::runtime_error.
  void start_for_region(const settings::Settings& settings);

  bool is_running() const { return client_ != nullptr; }

  /// Waits at most `limit` for every context, and then collects all records. Returns whether the
  /// device became idle. Any fault or loss of records is written to the journal. It costs nothing
  /// if there has been no CUDA call since the last time.
  bool wait_and_flush(os::Seconds limit);

  /// Waits as wait_and_flush() does, but collects and records nothing.
  bool wait_for_device(os::Seconds limit);

  /// Whether a thread is in one of these two calls, and the device has not become idle yet.
  bool waits_for_device() const { return waits_for_device_; }

  /// Collects all records without waiting for the device. Unfinished work is left without times.
  void flush();

  /// Records an allocation or a release that CUPTI cannot see, with the calling thread's stack.
  /// `context` is the one with which the memory ends, or null. Returns whether the record has
  /// reached the journal.
  bool record_memory(const journal::Memory& change, CUcontext context);

  /// Whether a flush has failed to return. CUPTI's exit handlers would then hang as well.
  bool is_stuck() const { return stuck_; }

  /// Whether device records have stopped for good, as they do when the program takes CUPTI.
  bool has_stopped_tracing() const { return handed_over_ || device_records_stopped_; }

  /// Whether CUPTI has reported any of the harness's own calls, which proves that it works.
  bool has_seen_internal_call() const;

  /// The number by which CUPTI's records refer to a live stream.
  std::optional<std::uint32_t> stream_number(void* stream) const;

  Attribution& attribution() { return attribution_; }
  Sink& sink() { return sink_; }

  /// Notes the shared libraries that are loaded now, in which the tool looks for kernels.
  void record_libraries();

 private:
  struct CuptiClient;

  void start_cupti(const settings::Settings& settings, std::uint64_t detailed_launches,
                   bool with_activity);
  std::uint64_t calls_seen() const;
  bool wait_and_flush_on_helper(os::Seconds limit);
  void stop_device_records();
  void hand_over_cupti();
  void give_up_on_cupti();
  void record_if_cupti_is_silent();

  intercept::ProcessState& process_;
  Sink sink_;
  Attribution attribution_;
  std::function<void(std::string_view)> on_cubin_;
  LibraryList libraries_;
  std::mutex starting_;
  std::atomic<CuptiClient*> client_{nullptr};
  os::Seconds flush_limit_{};
  bool counts_lines_ = false;
  std::atomic<bool> stuck_{false};
  std::atomic<bool> waits_for_device_{false};
  std::atomic<bool> device_records_stopped_{false};
  std::atomic<bool> handed_over_{false};
  std::atomic<std::uint64_t> calls_at_last_flush_{0};
  std::atomic<CUresult> result_of_last_wait_{CUDA_SUCCESS};
};

}  // namespace gpuharness::capture
