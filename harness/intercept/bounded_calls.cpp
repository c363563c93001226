#include "harness/intercept/bounded_calls.hpp"

#include <atomic>
#include <condition_variable>

#include "common/os/helper_thread.hpp"

namespace gpuharness::intercept {

class BoundedCalls::Helper {
 public:
  /// The body of the helper's thread. It returns once an abandoned job has finished after all.
  void serve() {
    std::unique_lock lock(mutex_);
    while (!abandoned_ || busy_) {
      changed_.wait(lock, [&] { return busy_ || abandoned_; });
      if (!busy_) break;
      lock.unlock();
      job_();
      lock.lock();
      busy_ = false;
      changed_.notify_all();
      lock.unlock();
      os::spin_briefly([&] { return busy_.load(); });
      lock.lock();
    }
  }

  bool run(std::function<void()> job, os::Seconds limit, const std::function<bool()>& give_up) {
    std::unique_lock lock(mutex_);
    job_ = std::move(job);
    busy_ = true;
    lock.unlock();
    changed_.notify_all();
    const os::Stopwatch watch;
    if (os::spin_briefly([&] { return !busy_; })) return true;
    lock.lock();
    while (busy_ && watch.elapsed() < limit && !(give_up && give_up())) {
      changed_.wait_for(lock, std::min(limit - watch.elapsed(), os::Seconds(0.1)));
    }
    abandoned_ = busy_;
    return !abandoned_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> job_;
  std::atomic<bool> busy_{false};
  bool abandoned_ = false;
};

std::shared_ptr<BoundedCalls::Helper> BoundedCalls::take_helper() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) {
    auto helper = std::make_shared<Helper>();
    os::start_helper_thread([helper] { helper->serve(); });
    return helper;
  }
  auto helper = std::move(idle_.back());
  idle_.pop_back();
  return helper;
}

bool BoundedCalls::run(std::function<void()> job, os::Seconds limit,
                       const std::function<bool()>& give_up) {
  const auto helper = take_helper();
  if (!helper->run(std::move(job), limit, give_up)) return false;
  const std::lock_guard lock(mutex_);
  idle_.push_back(helper);
  return true;
}

}  // namespace gpuharness::intercept
