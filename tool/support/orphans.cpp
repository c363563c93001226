#include "tool/support/orphans.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "common/os/environment.hpp"

namespace gpuharness::support {
namespace {

bool has_any_child() {
  siginfo_t info{};
  return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

std::set<pid_t> current_children() {
  std::set<pid_t> children;
  // Reading all of /proc is slow, and there is usually no child to find.
  if (!has_any_child()) return children;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", error)) {
    const auto pid =
        static_cast<pid_t>(os::to_unsigned(entry.path().filename().string()).value_or(0));
    if (pid != 0 && os::parent_of(pid) == getpid()) children.insert(pid);
  }
  return children;
}

}  // namespace

Orphans::Orphans() : earlier_children_(current_children()) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

void Orphans::kill_all() const {
  // The children of a killed process become children of this one, so it takes several rounds.
  for (bool killed_any = true; killed_any;) {
    killed_any = false;
    for (const pid_t pid : current_children()) {
      if (earlier_children_.contains(pid) || kill(pid, SIGKILL) != 0) continue;
      if (waitpid(pid, nullptr, 0) == pid) killed_any = true;
    }
  }
}

void Orphans::reap_all_but(pid_t test_process) {
  while (true) {
    siginfo_t ended{};
    waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid == 0 || ended.si_pid == test_process) return;
    waitpid(ended.si_pid, nullptr, WNOHANG);
  }
}

}  // namespace gpuharness::support
