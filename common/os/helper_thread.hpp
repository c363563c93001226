#pragma once

#include <pthread.h>

#include <csignal>
#include <functional>
#include <memory>
#include <thread>

namespace gpuharness::os {

/// Starts a thread inside the user's process. It blocks all signals, so that the program's handlers
/// never run on it, and it is never joined.
inline void start_helper_thread(std::function<void()> body) {
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  const std::unique_ptr<sigset_t, void (*)(sigset_t*)> restore(
      &previous, [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); });
  std::thread thread(std::move(body));
  pthread_setname_np(thread.native_handle(), "gpuharness");
  thread.detach();
}

}  // namespace gpuharness::os
