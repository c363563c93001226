#include "tool/support/background.hpp"

namespace gpuharness::support {

void Background::add(std::function<void()> job) {
  constexpr std::size_t most_threads = 3;
  constexpr std::size_t most_jobs = 32;
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [&] { return jobs_.size() < most_jobs; });
  jobs_.push_back(std::move(job));
  if (threads_.size() < std::min(jobs_.size(), most_threads))
    threads_.emplace_back([this] { serve(); });
  lock.unlock();
  has_job_.notify_one();
}

void Background::serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    has_job_.wait(lock, [&] { return finishing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    const auto job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    has_room_.notify_one();
    try {
      job();
    } catch (const std::exception& error) {
      lock.lock();
      if (error_.empty()) error_ = error.what();
    }
  }
}

void Background::finish() {
  std::unique_lock lock(mutex_);
  finishing_ = true;
  lock.unlock();
  has_job_.notify_all();
  for (auto& thread : threads_) thread.join();
  threads_.clear();
  finishing_ = false;
}

std::string Background::error() {
  const std::lock_guard lock(mutex_);
  return error_;
}

}  // namespace gpuharness::support
