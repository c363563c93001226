#pragma once

#include <optional>
#include <string>
#include <utility>

#include "common/os/clock.hpp"
#include "common/os/descriptors.hpp"

namespace gpuharness::os {

/// Carries whole messages over a Unix socket. If the other process is gone, that shows in a return
/// value and never raises SIGPIPE.
class Channel {
 public:
  Channel() = default;
  explicit Channel(Fd socket) : socket_(std::move(socket)), id_(FileId::of(fd())) {}
  static std::pair<Channel, Channel> pair();

  /// Throws std::system_error if nobody listens under that name.
  static Channel connect(const std::string& name);

  bool send(std::string_view message) const;

  /// Waits for the next message. Gives nothing once the other process has closed its end.
  std::optional<std::string> receive() const;

  /// Whether receive() would return at once. It waits up to `wait` for that, and without limit if
  /// `wait` is negative.
  bool readable(Seconds wait) const;

  /// Whether the descriptor still is this channel's socket. In a test process the user's code may
  /// have closed it, and have been given its number for another file.
  bool is_intact() const { return socket_ && FileId::of(fd()) == id_; }

  /// Empties the channel without closing the descriptor, as is right if it is not intact.
  void abandon() { socket_.release(); }

  int fd() const { return socket_.get(); }
  explicit operator bool() const { return static_cast<bool>(socket_); }

 private:
  Fd socket_;
  std::optional<FileId> id_;
};

/// Accepts channels from processes of the same user. Its name is in Linux's abstract namespace, so
/// there is no file to clean up.
class Listener {
 public:
  /// Throws std::system_error.
  explicit Listener(const std::string& name);

  /// Gives a name that no other listener has.
  static std::string random_name();

  /// It does not wait, and gives an empty channel if nobody is connecting.
  Channel accept() const;
  int fd() const { return socket_.get(); }

 private:
  Fd socket_;
};

}  // namespace gpuharness::os
