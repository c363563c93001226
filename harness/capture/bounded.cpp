#include "harness/capture/bounded.hpp"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <memory>
#include <mutex>
#include <thread>

namespace gpuharness::capture {
namespace {

struct Helper {
  std::mutex mutex;
  std::condition_variable changed;
  std::function<void()> job;
  bool busy = false;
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
    }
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
    start_helper_thread([helper] { helper->serve(); });
    return helper;
  }
  auto helper = std::move(pool().idle.back());
  pool().idle.pop_back();
  return helper;
}

}  // namespace

void start_helper_thread(std::function<void()> body) {
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  std::thread thread(std::move(body));
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_setname_np(thread.native_handle(), "gpuharness");
  thread.detach();
}

bool run_bounded(std::function<void()> job, os::Seconds limit) {
  const auto helper = take_helper();
  {
    std::unique_lock lock(helper->mutex);
    helper->job = std::move(job);
    helper->busy = true;
    helper->changed.notify_all();
    helper->dismissed = !helper->changed.wait_for(lock, limit, [&] { return !helper->busy; });
    if (helper->dismissed) return false;
  }
  const std::lock_guard lock(pool().mutex);
  pool().idle.push_back(helper);
  return true;
}

}  // namespace gpuharness::capture
