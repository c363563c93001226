#include "tool/support/thread_pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <utility>

namespace gpuharness::support {
namespace {

constexpr std::size_t shared_pool_threads = 8;

}  // namespace

struct ThreadPool::Job {
  std::function<void()> work;
  std::exception_ptr error;
  bool ended = false;
};

ThreadPool& ThreadPool::shared() {
  static ThreadPool pool(shared_pool_threads);
  return pool;
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  job_queued_.notify_all();
  for (auto& thread : threads_) thread.join();
}

ThreadPool::JobHandle ThreadPool::submit(std::function<void()> work) {
  auto job = std::make_shared<Job>();
  job->work = std::move(work);
  std::unique_lock lock(mutex_);
  const bool has_free_thread = busy_threads_ + queue_.size() < threads_.size();
  if (!has_free_thread && threads_.size() < most_threads_ && !stopping_) try_start_thread();
  if (threads_.empty() || queue_.size() >= most_queued_jobs) {
    run(*job, lock);
    return job;
  }
  queue_.push_back(job);
  lock.unlock();
  job_queued_.notify_one();
  return job;
}

void ThreadPool::wait(const JobHandle& job) {
  std::unique_lock lock(mutex_);
  const bool was_queued = std::erase(queue_, job) > 0;
  if (was_queued) run(*job, lock);
  job_ended_.wait(lock, [&] { return job->ended; });
  if (job->error) std::rethrow_exception(job->error);
}

bool ThreadPool::has_ended(const JobHandle& job) {
  const std::lock_guard lock(mutex_);
  return job->ended;
}

/// The new thread blocks every signal. It may start before hold_signals() is called, and would then
/// receive the signals that the main thread means to hold.
void ThreadPool::try_start_thread() {
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  try {
    threads_.emplace_back([this] { serve_queue(); });
  } catch (const std::exception&) {
    most_threads_ = threads_.size();  // The system is at its limit, so the pool stays this small.
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

void ThreadPool::serve_queue() {
  std::unique_lock lock(mutex_);
  while (true) {
    job_queued_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
    if (queue_.empty()) return;
    const JobHandle job = std::move(queue_.front());
    queue_.pop_front();
    ++busy_threads_;
    run(*job, lock);
    --busy_threads_;
  }
}

void ThreadPool::run(Job& job, std::unique_lock<std::mutex>& lock) {
  lock.unlock();
  try {
    // What the job has captured is freed here, and not only when the last handle goes.
    std::exchange(job.work, nullptr)();
  } catch (...) {
    job.error = std::current_exception();
  }
  lock.lock();
  job.ended = true;
  job_ended_.notify_all();
}

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next{0};
  const auto take_indices = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  const auto threads =
      std::min<std::size_t>({std::thread::hardware_concurrency(), shared_pool_threads, count / 2});
  ThreadPool& pool = ThreadPool::shared();
  std::vector<ThreadPool::JobHandle> jobs;
  for (std::size_t i = 1; i < threads; ++i) jobs.push_back(pool.submit(take_indices));

  std::exception_ptr first_error;
  const auto keep_error_of = [&](const auto& step) {
    try {
      step();
    } catch (...) {
      if (!first_error) first_error = std::current_exception();
    }
  };
  keep_error_of(take_indices);
  for (const auto& job : jobs) keep_error_of([&] { pool.wait(job); });
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace gpuharness::support
