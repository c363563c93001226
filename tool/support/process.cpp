#include "tool/support/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <thread>

#include "common/os/spawn.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::support {
namespace {

/// Prepares the forked child and executes the program. It returns only on failure. It must not
/// allocate, because another thread may have held the allocator's lock at the fork.
void execute_in_child(const Command& command, char** argv, char** envp, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) return;  // The parent died before the line above took effect.
  if (command.own_group) setpgid(0, 0);
  if (command.foreground_of >= 0) tcsetpgrp(command.foreground_of, getpid());
  if (command.input >= 0) dup2(command.input, STDIN_FILENO);
  if (command.output >= 0) dup2(command.output, STDOUT_FILENO);
  if (command.errors >= 0) dup2(command.errors, STDERR_FILENO);
  for (const int fd : command.inherited) fcntl(fd, F_SETFD, 0);
  if (!command.directory.empty() && chdir(command.directory.c_str()) != 0) return;
  pthread_sigmask(SIG_SETMASK, &original_signal_mask(), nullptr);
  execve(command.program.c_str(), argv, envp);
}

Exit exit_from_wait_status(int status) {
  return WIFSIGNALED(status) ? Exit{0, WTERMSIG(status)} : Exit{WEXITSTATUS(status), 0};
}

}  // namespace

std::string Exit::describe() const {
  if (signal == 0) return "exit code " + std::to_string(code);
  return "signal " + std::to_string(signal) + " (" + strsignal(signal) + ")";
}

Child::Child(const Command& command) : own_group_(command.own_group) {
  os::Strings environment;
  for (const auto& [name, value] : command.environment) environment.push_back(name + "=" + value);
  auto argv = os::argument_vector(command.argv);
  auto envp = os::argument_vector(environment);
  original_signal_mask();  // Its first call takes a lock, so that must not be in the child.

  // A successful exec closes this pipe. A child that fails writes its errno into it instead.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) os::throw_errno("cannot create a pipe");
  const os::Fd failure_in(ends[0]);
  os::Fd failure_out(ends[1]);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) os::throw_errno("cannot start " + command.program.string());
  int error = 0;
  if (pid_ == 0) {
    execute_in_child(command, argv.data(), envp.data(), parent);
    error = errno;
    os::write_all(failure_out.get(), {reinterpret_cast<char*>(&error), sizeof error});
    _exit(127);
  }
  failure_out = {};
  if (read(failure_in.get(), &error, sizeof error) != sizeof error) return;
  kill();
  errno = error;
  os::throw_errno("cannot run " + command.program.string() +
                  (command.directory.empty() ? "" : " in " + command.directory.string()));
}

std::optional<Exit> Child::poll() {
  int status = 0;
  if (!exit_ && waitpid(pid_, &status, WNOHANG) == pid_) exit_ = exit_from_wait_status(status);
  return exit_;
}

std::optional<Exit> Child::wait(std::optional<os::Seconds> limit) {
  const os::Stopwatch watch;
  while (!poll() && !interrupted() && (!limit || watch.elapsed() < *limit)) {
    // Most children end soon. One that does not, such as a debugger, is checked less often.
    const int pause_ms = watch.elapsed() < os::Seconds(5) ? 2 : 50;
    std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
  }
  return exit_;
}

void Child::signal(int number) {
  if (!exit_) ::kill(pid_, number);
}

void Child::kill() {
  if (exit_) return;
  ::kill(own_group_ ? -pid_ : pid_, SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  exit_ = exit_from_wait_status(status);
}

std::optional<Exit> run_logged(Command command, const os::Path& log, os::Seconds limit) {
  const os::Fd input = os::open_file("/dev/null", O_RDONLY);
  const os::Fd output = os::open_file(log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
  command.input = input.get();
  command.output = output.get();
  if (command.errors < 0) command.errors = output.get();
  command.own_group = true;
  Child child(command);
  const std::optional<Exit> exit = child.wait(limit);
  if (command.ends_group) kill(-child.pid(), SIGKILL);
  return exit;
}

}  // namespace gpuharness::support
