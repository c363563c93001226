#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace gpuharness::support {

/// The tool's worker threads, which read results, compress traces and write artifacts.
///
/// A job may submit other jobs and wait for them. That cannot deadlock, because nobody ever waits
/// for a job that has not started: whoever needs such a job runs it on their own thread.
class ThreadPool {
 public:
  struct Job;
  using JobHandle = std::shared_ptr<Job>;

  static constexpr std::size_t most_queued_jobs = 64;

  /// The pool that the whole tool uses.
  static ThreadPool& shared();

  /// No thread starts until a job finds all existing threads busy.
  explicit ThreadPool(std::size_t most_threads) : most_threads_(most_threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  /// Finishes the queued jobs first.
  ~ThreadPool();

  /// Queues `work`. It runs at once on the calling thread if the queue is full, or if the system
  /// refuses to start even one thread. The job runs whether or not its handle is kept.
  JobHandle submit(std::function<void()> work);

  /// Returns once the job has ended, and throws what the job threw.
  void wait(const JobHandle& job);

  bool has_ended(const JobHandle& job);

 private:
  void try_start_thread();
  void serve_queue();
  /// Releases `lock` for as long as the job runs.
  void run(Job& job, std::unique_lock<std::mutex>& lock);

  std::size_t most_threads_;
  std::mutex mutex_;  ///< Guards the members below, and the state of every job.
  std::condition_variable job_queued_;
  std::condition_variable job_ended_;
  std::deque<JobHandle> queue_;
  std::vector<std::thread> threads_;
  std::size_t busy_threads_ = 0;
  bool stopping_ = false;
};

/// Calls `work` with each index below `count`, on the calling thread and on the shared pool. If
/// `work` throws, so does this function, but only after every thread has stopped using `work`.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace gpuharness::support
