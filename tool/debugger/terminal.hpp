#pragma once

#include <termios.h>

#include "common/os/file.hpp"

namespace gpuharness::debugger {

/// The user's terminal, which one debugger at a time may borrow. It is opened as /dev/tty, because
/// under CTest none of the standard streams leads to it. The destructor restores its modes and
/// takes its foreground back, for which SIGTTOU must be blocked.
class Terminal {
 public:
  /// Never waits. Throws std::runtime_error if there is no terminal, if another debugger has it, or
  /// if the tests run in the background.
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  int fd() const { return device_.get(); }

 private:
  os::Fd lock_;
  os::Fd device_;
  termios original_modes_{};
};

}  // namespace gpuharness::debugger
