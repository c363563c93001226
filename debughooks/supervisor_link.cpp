#include "debughooks/supervisor_link.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>

namespace gpuharness::debughooks {

std::unique_ptr<SupervisorLink> SupervisorLink::inherited() {
  const auto parts = os::split(os::env(protocol::supervisor_variable).value_or(""), ":");
  if (parts.size() != 3 || parts[0] != std::to_string(getppid())) return nullptr;
  const auto messages = static_cast<int>(os::to_unsigned(parts[1]).value_or(0));
  const auto alarm = static_cast<int>(os::to_unsigned(parts[2]).value_or(0));
  if (fcntl(messages, F_GETFD) < 0) return nullptr;
  return std::make_unique<SupervisorLink>(getppid(), os::Channel(os::Fd(messages)),
                                          os::Channel(os::Fd(alarm)));
}

std::unique_ptr<SupervisorLink> SupervisorLink::connect(const std::string& listener) {
  return std::make_unique<SupervisorLink>(0, os::Channel::connect(listener), os::Channel());
}

void SupervisorLink::connect_alarm(const std::string& listener) {
  alarm_ = os::Channel::connect(listener + protocol::alarm_suffix);
}

void SupervisorLink::close_on_exec() const {
  for (const int fd : {messages_.fd(), alarm_.fd()}) fcntl(fd, F_SETFD, FD_CLOEXEC);
}

void SupervisorLink::discard_pending_ack() {
  if (std::exchange(ack_is_pending_, false)) messages_.receive();
}

bool SupervisorLink::request_stop(const std::string& description) {
  // The debugger writes to this by its address, possibly after this function has returned.
  static std::atomic<int> debugger_is_ready;
  const std::lock_guard lock(mutex_);
  discard_pending_ack();
  debugger_is_ready = 0;
  // Under Yama, this lets the supervisor and its children attach, and nobody else.
  prctl(PR_SET_PTRACER, supervisor_);
  ack_is_pending_ = protocol::send(
      messages_,
      protocol::StopRequest{description, reinterpret_cast<std::uint64_t>(&debugger_is_ready)});
  while (ack_is_pending_ && debugger_is_ready == 0 && !messages_.readable(os::Seconds(0.005))) {
  }
  prctl(PR_SET_PTRACER, 0);
  return debugger_is_ready != 0;
}

}  // namespace gpuharness::debughooks
