#include "tool/support/background.hpp"

#include <algorithm>
#include <utility>

namespace gpuharness::support {

void Background::add(std::function<void()> job) {
  constexpr std::size_t most_workers = 3;
  std::unique_lock lock(mutex_);
  if (waiting_.size() >= most_waiting_jobs) run_oldest(lock);
  waiting_.push_back(std::move(job));
  if (active_workers_ >= std::min(waiting_.size(), most_workers)) return;
  ++active_workers_;
  lock.unlock();

  ThreadPool& pool = ThreadPool::shared();
  std::erase_if(workers_, [&](const auto& worker) { return pool.has_ended(worker); });
  workers_.push_back(pool.submit([this] { run_until_empty(); }));
}

void Background::finish() {
  for (const auto& worker : workers_) ThreadPool::shared().wait(worker);
  workers_.clear();
}

std::string Background::error() {
  const std::lock_guard lock(mutex_);
  return error_;
}

void Background::run_until_empty() {
  std::unique_lock lock(mutex_);
  while (!waiting_.empty()) run_oldest(lock);
  --active_workers_;
}

void Background::run_oldest(std::unique_lock<std::mutex>& lock) {
  auto job = std::move(waiting_.front());
  waiting_.pop_front();
  lock.unlock();
  std::string message;
  try {
    std::exchange(job, nullptr)();
  } catch (const std::exception& error) {
    message = error.what();
  }
  lock.lock();
  if (error_.empty()) error_ = std::move(message);
}

}  // namespace gpuharness::support
