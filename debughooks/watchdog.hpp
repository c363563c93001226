#pragma once

#include <sys/types.h>

#include <atomic>

#include "debughooks/supervisor_link.hpp"
#include "harness/capture/capture.hpp"

namespace gpuharness::debughooks {

/// Gathers the evidence inside a test process when its supervisor declares it hung: it flushes
/// CUPTI's records, freezes the case's thread, and sends that thread's stack.
class Watchdog {
 public:
  /// Starts a thread that waits for the supervisor's alarm. The watchdog and both arguments must
  /// then live to the end of the process.
  void start(SupervisorLink& supervisor, capture::Capture& capture);

  /// Chooses the thread whose stack is taken.
  void watch_thread(pid_t thread) { watched_ = thread; }

 private:
  std::atomic<pid_t> watched_{0};
};

}  // namespace gpuharness::debughooks
