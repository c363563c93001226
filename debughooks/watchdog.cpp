#include "debughooks/watchdog.hpp"

#include <execinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <thread>

#include "common/os/helper_thread.hpp"
#include "common/os/library_code.hpp"
#include "common/os/python_stack.hpp"
#include "common/protocol/messages.hpp"

namespace gpuharness::debughooks {
namespace {

// A signal handler takes no pointer of ours, so it leaves the stack in these.
std::array<void*, 64> frozen_addresses;
std::atomic<int> frozen_depth{0};
std::atomic<bool> frozen_in_python{false};
std::atomic<const os::Stack*> frozen_python_stack{nullptr};

/// This signal handler never returns. If it did, the interrupted call would return too, and the
/// case might go on and pass.
void freeze(int /*signal*/) {
  frozen_in_python = os::python_stack_key() != 0;
  frozen_depth = backtrace(frozen_addresses.data(), frozen_addresses.size());
  // This comes last, because it allocates and so may never return.
  if (frozen_in_python) frozen_python_stack = new os::Stack(os::python_stack());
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
  const auto is_whole = [] {
    return frozen_depth != 0 && (!frozen_in_python || frozen_python_stack != nullptr);
  };
  for (const os::Stopwatch watch; !is_whole() && watch.elapsed() < os::Seconds(0.1);) {
    std::this_thread::yield();
  }
  constexpr int handler_frames = 2;  // The handler itself, and the kernel's signal trampoline.
  if (frozen_depth <= handler_frames) return {};
  os::Stack stack = os::locate(
      {frozen_addresses.data() + handler_frames, frozen_addresses.data() + frozen_depth});
  if (const os::Stack* python = frozen_python_stack; python != nullptr && !python->empty()) {
    // The Python frames take the place of the interpreter's, and of the extension that it called.
    const auto is_callee = [](const os::Frame& frame) {
      return os::is_library_object(frame.object) || os::is_in_harness(frame);
    };
    stack.erase(std::find_if_not(stack.begin(), stack.end(), is_callee), stack.end());
    stack.insert(stack.end(), python->begin(), python->end());
  }
  return stack;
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
