#pragma once

#include <termios.h>

#include "common/os/file.hpp"

namespace gpuharness::debugger {

/// The user's terminal, borrowed by one process at a time and returned as it was found. Under
/// CTest it is not one of the standard streams. SIGTTOU must be blocked.
class Terminal {
 public:
  /// Never waits. Throws std::runtime_error if there is none or it is taken.
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  int fd() const { return device_.get(); }

 private:
  os::Fd lock_;
  os::Fd device_;
  termios modes_{};
};

}  // namespace gpuharness::debugger
