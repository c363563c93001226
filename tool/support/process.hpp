#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "common/os/clock.hpp"
#include "common/os/environment.hpp"

namespace gpuharness::support {

/// What to run. No shell is involved.
struct Command {
  os::Path program;
  os::Strings argv;  ///< With argv[0].
  os::Path directory;
  os::Variables environment = os::all_variables();
  int input = -1;  ///< -1 keeps ours.
  int output = -1;
  int errors = -1;
  std::vector<int> inherited;
  bool own_group = false;
  int foreground_of = -1;  ///< A terminal to take over. Needs `own_group`.
};

struct Exit {
  int code = 0;
  int signal = 0;

  bool ok() const { return code == 0 && signal == 0; }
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
  std::optional<Exit> poll();

  /// Empty at the limit, or when this process is asked to end.
  std::optional<Exit> wait(std::optional<os::Seconds> limit);
  void signal(int number);

  /// Kills the child, and its group if it has its own.
  void kill();

 private:
  pid_t pid_ = -1;
  bool own_group_;
  std::optional<Exit> exit_;
};

/// Runs `command` with no input and its output in `log`. Empty if it had to be killed.
std::optional<Exit> run_logged(Command command, const os::Path& log, os::Seconds limit);

}  // namespace gpuharness::support
