#pragma once

#include <mutex>
#include <string>

#include "common/os/clock.hpp"

namespace gpuharness::support {

/// A line on standard error that counts through long work, and is wiped at the end. It shows only
/// on a terminal, and only once the work has taken a while.
class Meter {
 public:
  Meter(std::string doing, std::size_t total) : doing_(std::move(doing)), total_(total) {}
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter();

  /// Any thread may call it.
  void advance(std::size_t steps = 1);

 private:
  std::string doing_;
  std::size_t total_;
  std::mutex mutex_;
  std::size_t done_ = 0;
  os::Stopwatch since_drawn_;
  bool drawn_ = false;
};

}  // namespace gpuharness::support
