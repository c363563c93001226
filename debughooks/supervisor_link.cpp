#include "debughooks/supervisor_link.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>

namespace gpuharness::debughooks {

SupervisorLink* SupervisorLink::inherited() {
  const auto parts = os::split(os::env(protocol::supervisor_variable).value_or(""), ":");
  if (parts.size() != 3 || parts[0] != std::to_string(getppid())) return nullptr;
  const auto fd = static_cast<int>(os::to_unsigned(parts[1]).value_or(0));
  const auto alarm = static_cast<int>(os::to_unsigned(parts[2]).value_or(0));
  if (fcntl(fd, F_GETFD) < 0) return nullptr;
  return new SupervisorLink(getppid(), os::Channel(os::Fd(fd)), os::Channel(os::Fd(alarm)));
}

SupervisorLink* SupervisorLink::call(const std::string& listener) {
  return new SupervisorLink(0, os::Channel::connect(listener), {});
}

void SupervisorLink::keep_private() const {
  for (const int fd : {channel_.fd(), alarm_.fd()}) fcntl(fd, F_SETFD, FD_CLOEXEC);
}

void SupervisorLink::collect_late_reply() {
  if (std::exchange(reply_owed_, false)) channel_.receive();
}

bool SupervisorLink::request_stop(const std::string& description) {
  static std::atomic<int> ready;  // Set by the debugger.
  const std::lock_guard lock(mutex_);
  collect_late_reply();
  ready = 0;
  // Under Yama this admits the supervisor and its children, and nobody else.
  prctl(PR_SET_PTRACER, pid_);
  reply_owed_ = protocol::send(
      channel_, protocol::StopRequest{description, reinterpret_cast<std::uint64_t>(&ready)});
  while (reply_owed_ && ready == 0 && !channel_.readable(os::Seconds(0.005))) {
  }
  prctl(PR_SET_PTRACER, 0);
  return ready != 0;
}

}  // namespace gpuharness::debughooks
