#include "tool/support/progress_meter.hpp"

#include <unistd.h>

#include "common/os/file.hpp"

namespace gpuharness::support {
namespace {

constexpr const char* erase_meter_line = "\r\x1b[K";
constexpr os::Seconds meter_redraw_interval{0.1};

}  // namespace

ProgressMeter::~ProgressMeter() {
  if (drawn_) os::write_all(STDERR_FILENO, erase_meter_line);
}

void ProgressMeter::advance() {
  const std::lock_guard lock(mutex_);
  ++done_;
  if (since_drawn_.elapsed() < meter_redraw_interval) return;
  since_drawn_ = {};
  if (isatty(STDERR_FILENO) == 0) return;
  drawn_ = true;
  os::write_all(STDERR_FILENO, erase_meter_line + activity_ + ": " + std::to_string(done_) +
                                   " of " + std::to_string(total_));
}

}  // namespace gpuharness::support
