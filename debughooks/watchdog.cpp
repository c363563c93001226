#include "debughooks/watchdog.hpp"

#include <execinfo.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <thread>

#include "common/os/helper_thread.hpp"
#include "common/protocol/messages.hpp"

namespace gpuharness::debughooks {
namespace {

// A signal handler takes no pointer of ours, so it leaves the stack in these two.
std::array<void*, 64> frozen_addresses;
std::atomic<int> frozen_depth{0};

/// This signal handler never returns. If it did, the interrupted call would return too, and the
/// case might go on and pass.
void freeze(int /*signal*/) {
  frozen_depth = backtrace(frozen_addresses.data(), frozen_addresses.size());
  while (true) pause();
}

os::Stack freeze_thread(pid_t thread) {
  // The first call of backtrace loads a library, which must not happen in a signal handler.
  backtrace(frozen_addresses.data(), 1);
  struct sigaction action {};
  action.sa_handler = freeze;
  sigfillset(&action.sa_mask);
  sigaction(SIGRTMAX - 1, &action, nullptr);
  tgkill(getpid(), thread, SIGRTMAX - 1);
  for (const os::Stopwatch watch; frozen_depth == 0 && watch.elapsed() < os::Seconds(0.1);) {
    std::this_thread::yield();
  }
  constexpr int handler_frames = 2;  // The handler itself, and the kernel's signal trampoline.
  if (frozen_depth <= handler_frames) return {};
  return os::locate(
      {frozen_addresses.data() + handler_frames, frozen_addresses.data() + frozen_depth});
}

}  // namespace

void Watchdog::start(SupervisorLink& supervisor, capture::Capture& capture) {
  os::start_helper_thread([this, &supervisor, &capture] {
    const os::Channel* alarm = supervisor.wait_for_alarm();
    if (alarm == nullptr) return;
    // The flush comes first, because the thread may be frozen while it holds a lock of the
    // driver's.
    capture.flush();
    if (ftrylockfile(stdout) == 0) {
      std::fflush(stdout);
      funlockfile(stdout);
    }
    protocol::send(*alarm,
                   protocol::HangEvidence{freeze_thread(watched_), capture.waits_for_device()});
  });
}

}  // namespace gpuharness::debughooks
