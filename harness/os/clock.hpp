#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>

namespace gpuharness::os {

using Seconds = std::chrono::duration<double>;

/// The one clock of every record, device timings included. It is the same in all processes.
inline std::uint64_t now_ns() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
}

class Stopwatch {
 public:
  Seconds elapsed() const { return std::chrono::nanoseconds(now_ns() - start_); }

 private:
  std::uint64_t start_ = now_ns();
};

}  // namespace gpuharness::os
