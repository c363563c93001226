#pragma once

#include <mutex>
#include <string>

#include "common/os/clock.hpp"

namespace gpuharness::support {

/// A line such as "reading results: 120 of 10000" on standard error, which is erased when the meter
/// is destroyed. It appears only on a terminal, and only if the work takes long enough to notice.
class ProgressMeter {
 public:
  ProgressMeter(std::string activity, std::size_t total)
      : activity_(std::move(activity)), total_(total) {}
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;
  ~ProgressMeter();

  /// Counts one finished step. Any thread may call it.
  void advance();

 private:
  std::string activity_;
  std::size_t total_;
  std::mutex mutex_;
  std::size_t done_ = 0;
  os::Stopwatch since_drawn_;
  bool drawn_ = false;
};

}  // namespace gpuharness::support
