#include "tool/support/meter.hpp"

#include <unistd.h>

#include "common/os/file.hpp"

namespace gpuharness::support {

Meter::~Meter() {
  if (drawn_) os::write_all(STDERR_FILENO, "\r\x1b[K");
}

void Meter::advance(std::size_t steps) {
  const std::lock_guard lock(mutex_);
  done_ += steps;
  if (since_drawn_.elapsed() < os::Seconds(0.1)) return;
  since_drawn_ = {};
  if (isatty(STDERR_FILENO) == 0) return;
  drawn_ = true;
  os::write_all(STDERR_FILENO, "\r\x1b[K" + doing_ + ": " + std::to_string(done_) + " of " +
                                   std::to_string(total_));
}

}  // namespace gpuharness::support
