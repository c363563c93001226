#pragma once

#include <mutex>
#include <optional>

#include "debughooks/protocol.hpp"

namespace gpuharness::debughooks {

/// A test process's line to its supervisor. Any thread may use it.
class SupervisorLink {
 public:
  /// Null unless this process was started by a supervisor.
  static SupervisorLink* inherited();

  /// From here on a program that this process runs or becomes does not inherit the line.
  void keep_private() const;

  pid_t pid() const { return pid_; }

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
    const auto bytes = protocol::send(channel_, message) ? channel_.receive() : std::nullopt;
    return bytes ? std::optional(protocol::decode<Reply>(*bytes)) : std::nullopt;
  }

  /// Returns true once a debugger is attached and waits for the next kernel, false if none comes.
  bool request_stop(const std::string& description);

 private:
  SupervisorLink(pid_t pid, os::Fd socket) : pid_(pid), channel_(std::move(socket)) {}
  void collect_late_reply();

  pid_t pid_;
  std::mutex mutex_;
  os::Channel channel_;
  bool reply_owed_ = false;
};

}  // namespace gpuharness::debughooks
