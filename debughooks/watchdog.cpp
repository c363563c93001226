#include "debughooks/watchdog.hpp"

#include <execinfo.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>

#include "common/os/helper_thread.hpp"
#include "common/protocol/messages.hpp"
#include "harness/capture/capture.hpp"

namespace gpuharness::debughooks::watchdog {
namespace {

constexpr int handler_frames = 2;  // The handler and the kernel's trampoline.

std::atomic<pid_t> watched{0};
std::array<void*, 64> addresses;
std::atomic<int> depth{0};

/// It never returns: the interrupted call would, and the case might then pass.
void freeze(int /*signal*/) {
  depth = backtrace(addresses.data(), addresses.size());
  while (true) pause();
}

os::Stack freeze_watched_thread() {
  backtrace(addresses.data(), 1);  // The first call loads a library, which a handler must not.
  struct sigaction action {};
  action.sa_handler = freeze;
  sigfillset(&action.sa_mask);
  sigaction(SIGRTMAX - 1, &action, nullptr);
  tgkill(getpid(), watched, SIGRTMAX - 1);
  for (const os::Stopwatch watch; depth == 0 && watch.elapsed() < os::Seconds(0.1);) {
    std::this_thread::yield();
  }
  if (depth <= handler_frames) return {};
  return os::locate({addresses.data() + handler_frames, addresses.data() + depth});
}

}  // namespace

void start(const os::Channel& alarm) {
  os::start_helper_thread([&alarm] {
    if (!alarm.receive()) return;
    capture::flush();  // First, since the frozen thread may hold a lock of the driver's.
    if (ftrylockfile(stdout) == 0) {
      std::fflush(stdout);
      funlockfile(stdout);
    }
    protocol::send(alarm, protocol::HangEvidence{freeze_watched_thread()});
  });
}

void watch_thread(pid_t thread) { watched = thread; }

}  // namespace gpuharness::debughooks::watchdog
