#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "tool/support/thread_pool.hpp"

namespace gpuharness::support {

/// A group of jobs whose results nobody needs at once, such as writing the artifacts of passing
/// cases. They run on a few threads of the shared pool, which leaves the others free to compress
/// traces. add() and finish() must be called from one thread.
class Background {
 public:
  static constexpr std::size_t most_waiting_jobs = 32;

  Background() = default;
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background() { finish(); }

  /// If too many jobs are waiting, the caller runs the oldest itself, which bounds their memory.
  void add(std::function<void()> job);

  /// Returns once every job has ended. More jobs may be added afterwards.
  void finish();

  /// The message of the first exception that a job threw. It is empty if no job has thrown.
  std::string error();

 private:
  void run_until_empty();
  /// Releases `lock` for as long as the job runs.
  void run_oldest(std::unique_lock<std::mutex>& lock);

  /// A worker is a job of the pool that runs this group's jobs until none is waiting.
  std::vector<ThreadPool::JobHandle> workers_;

  std::mutex mutex_;  ///< Guards the members below.
  std::deque<std::function<void()>> waiting_;
  std::size_t active_workers_ = 0;
  std::string error_;
};

}  // namespace gpuharness::support
