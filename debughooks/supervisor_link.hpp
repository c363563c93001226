#pragma once

#include <mutex>
#include <optional>

#include "common/protocol/messages.hpp"

namespace gpuharness::debughooks {

/// A test process's line to its supervisor. Any thread may use it.
class SupervisorLink {
 public:
  /// Null unless this process was started by a supervisor.
  static SupervisorLink* inherited();

  /// Calls the supervisor of a program that is not attached. Throws std::system_error.
  static SupervisorLink* call(const std::string& listener);

  /// For the caller that has been welcomed.
  void connect_alarm(const std::string& listener) {
    alarm_ = os::Channel::connect(listener + protocol::alarm_suffix);
  }

  /// From here on a program that this process runs or becomes does not inherit the line.
  void keep_private() const;

  /// Where the supervisor announces the deadline.
  const os::Channel& alarm() const { return alarm_; }

  template <class Message>
  void tell(const Message& message) {
    const std::lock_guard lock(mutex_);
    protocol::send(channel_, message);
  }

  /// Empty if the supervisor is gone.
  template <class Reply, class Message>
  std::optional<Reply> ask(const Message& message) {
    const std::lock_guard lock(mutex_);
    collect_late_reply();
    if (!protocol::send(channel_, message)) return std::nullopt;
    os::wait_awake([&] { return channel_.readable({}); });
    const auto bytes = channel_.receive();
    return bytes ? std::optional(protocol::decode<Reply>(*bytes)) : std::nullopt;
  }

  /// Returns true once a debugger is attached and waits for the next kernel, false if none comes.
  bool request_stop(const std::string& description);

 private:
  SupervisorLink(pid_t pid, os::Channel socket, os::Channel alarm)
      : pid_(pid), channel_(std::move(socket)), alarm_(std::move(alarm)) {}
  void collect_late_reply();

  pid_t pid_;
  std::mutex mutex_;
  os::Channel channel_;
  os::Channel alarm_;
  bool reply_owed_ = false;
};

}  // namespace gpuharness::debughooks
