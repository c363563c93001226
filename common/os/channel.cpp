#include "common/os/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <random>

namespace gpuharness::os {
namespace {

constexpr std::uint64_t largest_message = 1 << 30;

bool receive_exactly(int fd, char* into, std::size_t size) {
  while (size > 0) {
    const ssize_t count = recv(fd, into, size, 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    into += count;
    size -= count;
  }
  return true;
}

/// Makes a socket, and calls `join`, which is bind or connect, with the abstract address `name`.
Fd socket_at(const std::string& name, int flags, decltype(&::connect) join) {
  sockaddr_un address{AF_UNIX};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  Fd result(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
  if (!result || join(result.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    throw_errno("cannot use the socket " + name);
  }
  return result;
}

}  // namespace

Listener::Listener(const std::string& name) : socket_(socket_at(name, SOCK_NONBLOCK, bind)) {
  if (listen(fd(), SOMAXCONN) != 0) throw_errno("cannot listen on " + name);
}

std::string Listener::random_name() {
  std::random_device random;
  return "gpuharness-" + std::to_string(random()) + "-" + std::to_string(random());
}

Channel Listener::accept() const {
  Fd caller(accept4(fd(), nullptr, nullptr, SOCK_CLOEXEC));
  ucred who{};
  socklen_t size = sizeof who;
  const bool own = caller && getsockopt(caller.get(), SOL_SOCKET, SO_PEERCRED, &who, &size) == 0 &&
                   who.uid == geteuid();
  return own ? Channel(std::move(caller)) : Channel();
}

Channel Channel::connect(const std::string& name) {
  return Channel(move_to_high_number(socket_at(name, 0, ::connect)));
}

std::pair<Channel, Channel> Channel::pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot create a socket pair");
  }
  // A test process inherits the second end under the same number.
  return {Channel(Fd(ends[0])), Channel(move_to_high_number(Fd(ends[1])))};
}

bool Channel::send(std::string_view message) const {
  const std::uint64_t size = message.size();
  std::string framed(reinterpret_cast<const char*>(&size), sizeof size);
  framed += message;
  for (std::string_view rest = framed; !rest.empty();) {
    const ssize_t count = ::send(fd(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) rest.remove_prefix(count);
  }
  return true;
}

std::optional<std::string> Channel::receive() const {
  std::uint64_t size = 0;
  if (!receive_exactly(fd(), reinterpret_cast<char*>(&size), sizeof size)) return std::nullopt;
  if (size > largest_message) return std::nullopt;
  std::string message(size, '\0');
  if (!receive_exactly(fd(), message.data(), size)) return std::nullopt;
  return message;
}

bool Channel::readable(Seconds wait) const {
  pollfd watched{fd(), POLLIN, 0};
  return poll(&watched, 1, static_cast<int>(wait.count() * 1000)) > 0;
}

}  // namespace gpuharness::os
