#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "common/protocol/messages.hpp"

namespace gpuharness::debughooks {

/// A test process's connection to its supervisor. It has two sockets: one for the messages of
/// protocol/messages.hpp, and the *alarm*, on which the supervisor announces a hang deadline.
/// If the program closes them, the link connects again. Any thread may use it.
class SupervisorLink {
 public:
  SupervisorLink(pid_t supervisor, os::Channel messages, os::Channel alarm)
      : supervisor_(supervisor), messages_(std::move(messages)), alarm_(std::move(alarm)) {}

  /// If the supervisor has started this process under compute-sanitizer, this makes the next two
  /// functions work as in a direct child, and gives the path of the sanitizer's log.
  static std::optional<os::Path> accept_offer_through_sanitizer();

  /// Whether a supervisor has started this process. inherited() gives null otherwise.
  static bool is_offered();
  static std::unique_ptr<SupervisorLink> inherited();

  /// Connects a program that is not attached to the `gpuharness run` that listens under that name.
  /// Throws std::system_error, as does connect_alarm(), which follows once the program is accepted.
  static std::unique_ptr<SupervisorLink> connect(const std::string& listener);
  void connect_alarm(const std::string& listener);

  /// Sets the name under which the supervisor listens for a process that has lost its sockets.
  void reconnect_through(const std::string& listener) { listener_ = listener; }

  /// Keeps the sockets from any program that this process executes from now on.
  void close_on_exec();

  /// Waits for a hang deadline, and gives the channel on which to answer. Gives null if the
  /// supervisor is gone. Only the watchdog's thread may call it.
  const os::Channel* wait_for_alarm();

  /// Waits for a message that the supervisor sends unasked, as it does only to the child of a case.
  /// Returns false if the supervisor is gone, or the program has closed the socket.
  bool wait_for_message();
  bool is_intact() const { return messages_.is_intact(); }

  template <class Message>
  void send(const Message& message) {
    const std::lock_guard lock(mutex_);
    reconnect_if_closed();
    protocol::send(messages_, message);
  }

  /// Sends a message and waits for its answer. Gives nothing if the supervisor is gone.
  /// Throws protocol::VersionMismatch.
  template <class Reply, class Message>
  std::optional<Reply> ask(const Message& message) {
    const std::lock_guard lock(mutex_);
    reconnect_if_closed();
    discard_pending_ack();
    if (!protocol::send(messages_, message)) return std::nullopt;
    os::spin_briefly([&] { return messages_.readable({}); });
    const auto bytes = messages_.receive();
    return bytes ? std::optional(protocol::decode<Reply>(*bytes)) : std::nullopt;
  }

  /// Asks the supervisor to attach a debugger. Returns true once the debugger is waiting for the
  /// next kernel, and false if it could not attach.
  bool request_stop(protocol::StopRequest request);

 private:
  void reconnect_if_closed();
  void discard_pending_ack();

  pid_t supervisor_;
  std::string listener_;
  std::mutex mutex_;
  os::Channel messages_;
  os::Channel alarm_;
  /// The answer to a StopRequest comes only when the debugger closes, which may be much later.
  bool ack_is_pending_ = false;
};

}  // namespace gpuharness::debughooks
