#include "harness/intercept/bounded.hpp"

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "common/os/helper_thread.hpp"

namespace gpuharness::capture {
namespace {

struct Helper {
  std::mutex mutex;
  std::condition_variable changed;
  std::function<void()> job;
  std::atomic<bool> busy{false};
  bool dismissed = false;

  void serve() {
    std::unique_lock lock(mutex);
    while (!dismissed || busy) {
      changed.wait(lock, [&] { return busy || dismissed; });
      if (!busy) break;
      lock.unlock();
      job();
      lock.lock();
      busy = false;
      changed.notify_all();
      lock.unlock();
      os::wait_awake([&] { return busy.load(); });
      lock.lock();
    }
  }

  bool run(std::function<void()> next, os::Seconds limit, const std::function<bool()>& give_up) {
    std::unique_lock lock(mutex);
    job = std::move(next);
    busy = true;
    lock.unlock();
    changed.notify_all();
    const os::Stopwatch watch;
    if (os::wait_awake([&] { return !busy; })) return true;
    lock.lock();
    while (busy && watch.elapsed() < limit && !(give_up && give_up())) {
      changed.wait_for(lock, std::min(limit - watch.elapsed(), os::Seconds(0.1)));
    }
    dismissed = busy;
    return !dismissed;
  }
};

/// Helpers with nothing to do. Never destroyed, since jobs run from exit handlers.
struct Pool {
  std::mutex mutex;
  std::vector<std::shared_ptr<Helper>> idle;
};

Pool& pool() {
  static auto* const instance = new Pool;
  return *instance;
}

std::shared_ptr<Helper> take_helper() {
  const std::lock_guard lock(pool().mutex);
  if (pool().idle.empty()) {
    auto helper = std::make_shared<Helper>();
    os::start_helper_thread([helper] { helper->serve(); });
    return helper;
  }
  auto helper = std::move(pool().idle.back());
  pool().idle.pop_back();
  return helper;
}

}  // namespace

bool run_bounded(std::function<void()> job, os::Seconds limit,
                 const std::function<bool()>& give_up) {
  const auto helper = take_helper();
  if (!helper->run(std::move(job), limit, give_up)) return false;
  const std::lock_guard lock(pool().mutex);
  pool().idle.push_back(helper);
  return true;
}

}  // namespace gpuharness::capture
