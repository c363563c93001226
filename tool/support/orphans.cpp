#include "tool/support/orphans.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "common/os/environment.hpp"

namespace gpuharness::support {
namespace {

std::set<pid_t> children() {
  std::set<pid_t> found;
  siginfo_t any{};
  if (waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) != 0) return found;  // There are none.
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", error)) {
    const auto pid =
        static_cast<pid_t>(os::to_unsigned(entry.path().filename().string()).value_or(0));
    if (pid != 0 && os::parent_of(pid) == getpid()) found.insert(pid);
  }
  return found;
}

}  // namespace

Orphans::Orphans() : inherited_(children()) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

void Orphans::kill_all() const {
  // Each one that dies hands its own children over.
  for (bool any = true; any;) {
    any = false;
    for (const pid_t pid : children()) {
      if (inherited_.contains(pid) || kill(pid, SIGKILL) != 0) continue;
      any = waitpid(pid, nullptr, 0) == pid || any;
    }
  }
}

}  // namespace gpuharness::support
