#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "common/os/clock.hpp"
#include "common/os/environment.hpp"

/// Starts and ends the child processes of the tool: test processes, replays and debuggers.
namespace gpuharness::support {

/// A program to run, and how. No shell is involved.
struct Command {
  os::Path program;
  os::Strings argv;    ///< It includes argv[0].
  os::Path directory;  ///< If it is empty, the child starts in the tool's working folder.
  os::Variables environment = os::all_variables();
  /// The child's standard streams. With -1 it shares that stream with the tool.
  int input = -1;
  int output = -1;
  int errors = -1;
  std::vector<int> inherited;  ///< Further descriptors that stay open in the child.
  bool own_group = false;      ///< The child leads a process group, which is killed with it.
  bool ends_group = false;     ///< That group is killed even if the child has ended by itself.
  /// A terminal whose foreground the child takes over. That needs `own_group`.
  int foreground_of = -1;
};

/// How a process ended: by `signal` if that is not 0, and otherwise with `code`.
struct Exit {
  int code = 0;
  int signal = 0;

  bool ok() const { return code == 0 && signal == 0; }

  /// Such as "exit code 3" or "signal 11 (Segmentation fault)".
  std::string describe() const;
};

/// A child process. It never outlives this object or this process.
class Child {
 public:
  /// Throws std::system_error if the program cannot be started.
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { kill(); }

  pid_t pid() const { return pid_; }

  /// Gives nothing while the child is running. It does not wait.
  std::optional<Exit> poll();

  /// Gives nothing if `limit` passes first, or if the tool is asked to end.
  std::optional<Exit> wait(std::optional<os::Seconds> limit);

  void signal(int number);

  /// Kills the child, with its process group if it has its own, and waits until it is gone.
  void kill();

 private:
  pid_t pid_ = -1;
  bool own_group_;
  std::optional<Exit> exit_;
};

/// Runs `command` with no input, and with its output in the file `log`. Gives nothing if it had to
/// be killed, because `limit` passed or the tool was asked to end.
std::optional<Exit> run_logged(Command command, const os::Path& log, os::Seconds limit);

}  // namespace gpuharness::support
