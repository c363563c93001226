#pragma once

#include <optional>
#include <string>
#include <utility>

#include "common/os/clock.hpp"
#include "common/os/file.hpp"

namespace gpuharness::os {

/// Whole messages over a socket pair. A vanished peer is a return value, never a signal.
class Channel {
 public:
  Channel() = default;
  explicit Channel(Fd socket) : socket_(std::move(socket)) {}
  static std::pair<Channel, Channel> pair();

  /// Throws std::system_error if nobody listens under that name.
  static Channel connect(const std::string& name);

  bool send(std::string_view message) const;

  /// Blocks. Empty once the peer has closed its end.
  std::optional<std::string> receive() const;
  bool readable(Seconds wait) const;

  int fd() const { return socket_.get(); }
  explicit operator bool() const { return static_cast<bool>(socket_); }

 private:
  Fd socket_;
};

/// Accepts channels from this user's processes, under a name that is no file.
class Listener {
 public:
  /// Throws std::system_error.
  explicit Listener(const std::string& name);

  /// Does not wait: the channel is empty if nobody is calling.
  Channel accept() const;
  int fd() const { return socket_.get(); }

 private:
  Fd socket_;
};

}  // namespace gpuharness::os
