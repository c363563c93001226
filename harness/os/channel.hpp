#pragma once

#include <optional>
#include <string>
#include <utility>

#include "harness/os/clock.hpp"
#include "harness/os/file.hpp"

namespace gpuharness::os {

/// Whole messages over a socket pair. A vanished peer is a return value, never a signal.
class Channel {
 public:
  Channel() = default;
  explicit Channel(Fd socket) : socket_(std::move(socket)) {}
  static std::pair<Channel, Channel> pair();

  bool send(std::string_view message) const;

  /// Blocks. Empty once the peer has closed its end.
  std::optional<std::string> receive() const;
  bool readable(Seconds wait) const;

  int fd() const { return socket_.get(); }
  explicit operator bool() const { return static_cast<bool>(socket_); }

 private:
  Fd socket_;
};

}  // namespace gpuharness::os
