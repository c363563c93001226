#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>

#include "listeners/benchmark/benchmark_names.hpp"
#include "listeners/session.hpp"

namespace gpuharness::listeners {

/// Makes one scope of each run of a benchmark's timed loop, whatever its threads: the last to
/// arrive opens it and the first to leave closes it. The library's barriers do the rest. This never
/// waits for a thread, since some of the library's passes start fewer than they announce.
class TimedLoops {
 public:
  explicit TimedLoops(Session& session);

  void before_loop(const detail::BenchmarkRun& run);
  void loop_done();
  const detail::Counter* after_loop(long long iterations);
  void pause() const;
  void fail(const detail::BenchmarkRun& run, const char* message);

 private:
  void open(const std::string& name);
  void close(journal::Status status, std::uint64_t iterations);
  void choose_counters();

  Session& session_;
  BenchmarkNames names_;
  const bool capturing_;

  std::mutex mutex_;
  std::string name_;
  std::string failed_;
  int arrived_ = 0;
  std::atomic<int> threads_{1};
  bool open_ = false;
  std::uint64_t range_ = 0;
  std::uint64_t opened_at_ = 0;
  std::atomic<std::uint64_t> done_at_{0};
  std::array<detail::Counter, 5> counters_{};
};

}  // namespace gpuharness::listeners
