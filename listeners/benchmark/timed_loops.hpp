#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>

#include "harness/capture/gpu_health.hpp"
#include "listeners/benchmark/benchmark_names.hpp"
#include "listeners/session/session.hpp"

namespace gpuharness::listeners {

/// Makes one scope of each run of a benchmark's timed loop, however many threads run it. The last
/// thread to arrive begins the scope, and the first to leave ends it. Google Benchmark's own
/// barriers keep all iterations between those two moments. This class never waits for a thread,
/// because some of the library's passes start fewer threads than they announce.
///
/// Its functions implement those of the same names in <gpuharness/adapter.h>. It registers an exit
/// handler, so it must never be destroyed.
class TimedLoops {
 public:
  explicit TimedLoops(Session& session);

  void before_loop(const gpuharness_benchmark_run& run);
  void loop_done();
  const gpuharness_counter* after_loop(long long iterations);
  void pause() const;
  void resume() const;
  void fail(const gpuharness_benchmark_run& run, const char* message);
  void skip(const gpuharness_benchmark_run& run);

 private:
  void begin_scope(const std::string& name);
  void end_scope(journal::Status status, std::uint64_t iterations);
  void look_up_counters();

  Session& session_;
  BenchmarkNames names_;
  const bool is_capture_pass_;
  std::optional<capture::GpuHealth> gpu_health_;

  std::mutex mutex_;
  std::string name_;
  std::string last_failed_;
  int arrived_threads_ = 0;
  std::atomic<int> threads_{1};
  bool in_scope_ = false;
  std::uint64_t nvtx_range_ = 0;
  std::uint64_t began_at_ = 0;
  std::atomic<std::uint64_t> done_at_{0};
  std::array<gpuharness_counter, 5> counters_{};  ///< The last one stays empty, to end the list.
};

}  // namespace gpuharness::listeners
