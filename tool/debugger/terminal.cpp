#include "tool/debugger/terminal.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <stdexcept>
#include <string>

namespace gpuharness::debugger {
namespace {

/// Locks the terminal of this login session. The lock is the name of an abstract socket, which
/// needs no file and is released when its holder dies.
os::Fd lock_terminal() {
  os::Fd lock(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::string name = "gpuharness-terminal-" + std::to_string(getsid(0));
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  if (bind(lock.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    throw std::runtime_error("another test's debugger has the terminal");
  }
  return lock;
}

}  // namespace

Terminal::Terminal() : device_(open("/dev/tty", O_RDWR | O_CLOEXEC)) {
  if (!device_ || tcgetattr(fd(), &original_modes_) != 0) {
    throw std::runtime_error("there is no terminal (GPUHARNESS_DEBUG_SCRIPT needs none)");
  }
  lock_ = lock_terminal();
  if (tcgetpgrp(fd()) != getpgrp()) throw std::runtime_error("the tests run in the background");
  // The modes are read again, because before the lock they may have been another debugger's.
  tcgetattr(fd(), &original_modes_);
  termios borrowed = original_modes_;
  // Ctrl-Z is disabled, because no shell would see the debugger stop, or resume it.
  borrowed.c_cc[VSUSP] = _POSIX_VDISABLE;
  tcsetattr(fd(), TCSANOW, &borrowed);
}

Terminal::~Terminal() {
  tcsetpgrp(fd(), getpgrp());
  tcsetattr(fd(), TCSANOW, &original_modes_);
}

}  // namespace gpuharness::debugger
