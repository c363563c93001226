#include "debughooks/supervisor_link.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "debughooks/ptracer.hpp"

namespace gpuharness::debughooks {
namespace {

os::Strings supervisors_offer() {
  return os::split(os::env(protocol::supervisor_variable).value_or(""), ":");
}

bool is_socket(int fd) {
  struct stat status {};
  return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
}

os::Channel connect_if_possible(const std::string& listener) {
  try {
    return os::Channel::connect(listener);
  } catch (const std::system_error&) {
    return {};  // To its users an empty channel means that the supervisor is gone.
  }
}

}  // namespace

std::optional<os::Path> SupervisorLink::accept_offer_through_sanitizer() {
  const auto log = os::env(protocol::sanitizer_log_variable);
  os::Strings parts = supervisors_offer();
  if (!log || parts.empty()) return std::nullopt;
  unsetenv(protocol::sanitizer_log_variable);
  parts[0] = std::to_string(getppid());
  setenv(protocol::supervisor_variable, os::join(parts, ":").c_str(), 1);
  // The supervisor ends this process by killing the sanitizer.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  return *log;
}

bool SupervisorLink::is_offered() {
  const os::Strings parts = supervisors_offer();
  return parts.size() == 3 && parts[0] == std::to_string(getppid());
}

std::unique_ptr<SupervisorLink> SupervisorLink::inherited() {
  if (!is_offered()) return nullptr;
  const os::Strings parts = supervisors_offer();
  const auto messages = static_cast<int>(os::to_unsigned(parts[1]).value_or(0));
  const auto alarm = static_cast<int>(os::to_unsigned(parts[2]).value_or(0));
  if (!is_socket(messages) || !is_socket(alarm)) return nullptr;
  return std::make_unique<SupervisorLink>(getppid(), os::Channel(os::Fd(messages)),
                                          os::Channel(os::Fd(alarm)));
}

std::unique_ptr<SupervisorLink> SupervisorLink::connect(const std::string& listener) {
  return std::make_unique<SupervisorLink>(0, os::Channel::connect(listener), os::Channel());
}

void SupervisorLink::connect_alarm(const std::string& listener) {
  alarm_ = os::Channel::connect(listener + protocol::alarm_suffix);
}

void SupervisorLink::close_on_exec() {
  const std::lock_guard lock(mutex_);
  for (os::Channel* channel : {&messages_, &alarm_}) {
    if (channel->is_intact()) fcntl(channel->fd(), F_SETFD, FD_CLOEXEC);
  }
}

/// The wait is a poll, because a read would take the program's own data if the program had reused
/// the descriptor's number in the meantime.
const os::Channel* SupervisorLink::wait_for_alarm() {
  while (true) {
    if (alarm_.is_intact() && !alarm_.readable(os::Seconds(-1))) continue;
    if (alarm_.is_intact()) return alarm_.receive() ? &alarm_ : nullptr;
    const std::lock_guard lock(mutex_);
    alarm_.abandon();
    alarm_ = connect_if_possible(listener_ + protocol::alarm_suffix);
    if (!alarm_) return nullptr;
  }
}

bool SupervisorLink::wait_for_message() {
  while (messages_.is_intact() && !messages_.readable(os::Seconds(-1))) {
  }
  return messages_.is_intact() && messages_.receive();
}

void SupervisorLink::reconnect_if_closed() {
  if (messages_.is_intact()) return;
  messages_.abandon();
  messages_ = connect_if_possible(listener_);
  ack_is_pending_ = false;
}

void SupervisorLink::discard_pending_ack() {
  if (std::exchange(ack_is_pending_, false)) messages_.receive();
}

bool SupervisorLink::request_stop(protocol::StopRequest request) {
  // The debugger writes to this by its address, possibly after this function has returned.
  static std::atomic<int> debugger_is_ready;
  const std::lock_guard lock(mutex_);
  reconnect_if_closed();
  discard_pending_ack();
  debugger_is_ready = 0;
  // Under Yama, this lets the supervisor and its children attach, and nobody else.
  const PtracerGrant grant(supervisor_);
  request.ready_address = reinterpret_cast<std::uint64_t>(&debugger_is_ready);
  ack_is_pending_ = protocol::send(messages_, request);
  while (ack_is_pending_ && debugger_is_ready == 0 && !messages_.readable(os::Seconds(0.005))) {
  }
  return debugger_is_ready != 0;
}

}  // namespace gpuharness::debughooks
