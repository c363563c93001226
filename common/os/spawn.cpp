#include "common/os/spawn.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <utility>

namespace gpuharness::os {
namespace {

/// Returns the child's pid, or 0 if it could not be started.
pid_t spawn(const Strings& argv, int output, std::optional<int> input = std::nullopt) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (input) {
    posix_spawn_file_actions_adddup2(&actions, *input, STDIN_FILENO);
  } else {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawn(&child, argv.at(0).c_str(), &actions, nullptr,
                                argument_vector(argv).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? child : 0;
}

enum class Reading { goes_on, ended, timed_out };

/// Appends the next bytes from `source` to `text`.
Reading read_more(const Fd& source, Seconds limit, std::string& text) {
  std::array<char, 16384> block{};
  for (const Stopwatch watch; watch.elapsed() < limit;) {
    pollfd watched{source.get(), POLLIN, 0};
    if (poll(&watched, 1, 100) <= 0) continue;
    const ssize_t count = read(source.get(), block.data(), block.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return Reading::ended;
    text.append(block.data(), count);
    return Reading::goes_on;
  }
  return Reading::timed_out;
}

void reap(pid_t child) {
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

std::vector<char*> argument_vector(const Strings& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const auto& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::string output_of(const Strings& argv, Seconds limit) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  const Fd from_child(ends[0]);
  const pid_t child = spawn(argv, Fd(ends[1]).get());
  if (child == 0) return {};
  std::string output;
  Reading reading = Reading::goes_on;
  for (const Stopwatch watch; reading == Reading::goes_on;)
    reading = read_more(from_child, limit - watch.elapsed(), output);
  if (reading == Reading::timed_out) kill(child, SIGKILL);
  reap(child);
  return output;
}

/// Unlike a pipe, a socket can be written without the risk of SIGPIPE.
Coprocess::Coprocess(const Strings& argv) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  socket_ = Fd(ends[0]);
  const Fd childs_end(ends[1]);
  child_ = spawn(argv, childs_end.get(), childs_end.get());
}

Coprocess::~Coprocess() {
  if (child_ == 0) return;
  shutdown(socket_.get(), SHUT_RDWR);
  reap(child_);
}

bool Coprocess::has_ended() const {
  pollfd watched{socket_.get(), 0, 0};
  return child_ == 0 || poll(&watched, 1, 0) > 0;
}

void Coprocess::send(std::string_view lines) const {
  ::send(socket_.get(), lines.data(), lines.size(), MSG_NOSIGNAL);
}

std::optional<std::string> Coprocess::read_line(Seconds limit) {
  for (const Stopwatch watch; unread_.find('\n') == std::string::npos;) {
    if (child_ == 0) return std::nullopt;
    const Reading reading = read_more(socket_, limit - watch.elapsed(), unread_);
    if (reading == Reading::goes_on) continue;
    if (reading == Reading::timed_out) kill(child_, SIGKILL);
    shutdown(socket_.get(), SHUT_RDWR);
    reap(std::exchange(child_, 0));
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

}  // namespace gpuharness::os
