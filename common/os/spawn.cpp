#include "common/os/spawn.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "common/os/file.hpp"

namespace gpuharness::os {
namespace {

/// Returns the child's pid, or 0 if it could not be started.
pid_t spawn_into_pipe(const Strings& argv, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawn(&child, argv.at(0).c_str(), &actions, nullptr,
                                argument_vector(argv).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? child : 0;
}

/// Appends to `text` until the writer closes the pipe. Returns false if `limit` passes first.
bool read_to_end(const Fd& pipe, Seconds limit, std::string& text) {
  std::array<char, 16384> block{};
  for (const Stopwatch watch; watch.elapsed() < limit;) {
    pollfd watched{pipe.get(), POLLIN, 0};
    if (poll(&watched, 1, 100) <= 0) continue;
    const ssize_t count = read(pipe.get(), block.data(), block.size());
    if (count > 0) text.append(block.data(), count);
    if (count == 0) return true;
  }
  return false;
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
  const pid_t child = spawn_into_pipe(argv, Fd(ends[1]).get());
  if (child == 0) return {};
  std::string output;
  if (!read_to_end(from_child, limit, output)) kill(child, SIGKILL);
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  return output;
}

}  // namespace gpuharness::os
