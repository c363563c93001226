#include "tool/support/signals.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace gpuharness::support {
namespace {

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

const sigset_t& original_signal_mask() {
  static const sigset_t mask = [] {
    sigset_t current;
    pthread_sigmask(SIG_BLOCK, nullptr, &current);
    return current;
  }();
  return mask;
}

sigset_t relayed_signals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : ending_signals) {
    // A blocked signal is queued even if it is ignored, so blocking SIGHUP would undo nohup.
    if (!is_ignored(signal)) sigaddset(&set, signal);
  }
  for (const int signal : {SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD}) sigaddset(&set, signal);
  return set;
}

void hold_signals() {
  original_signal_mask();  // Its first call records the mask.
  // While SIGCHLD is ignored, the kernel discards the exit status of every child.
  if (is_ignored(SIGCHLD)) std::signal(SIGCHLD, SIG_DFL);
  sigset_t set = relayed_signals();
  // With SIGPIPE and SIGXFSZ blocked, a failed write returns an error. With SIGTTOU blocked, this
  // process can take the terminal back from a debugger.
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGTTOU}) sigaddset(&set, signal);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

void hold_file_size_signal() {
  original_signal_mask();  // Its first call records the mask.
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

bool asks_to_end(int signal) {
  return std::find(ending_signals.begin(), ending_signals.end(), signal) != ending_signals.end();
}

bool interrupted() {
  sigset_t pending;
  sigpending(&pending);
  return std::any_of(ending_signals.begin(), ending_signals.end(),
                     [&](int signal) { return sigismember(&pending, signal) == 1; });
}

void die_by(int signal) {
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
  raise(signal);
  _exit(128 + signal);
}

}  // namespace gpuharness::support
