#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <thread>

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

/// Waits awake, for a moment, until `ready`, and returns whether it is. Going to sleep and being
/// woken takes longer than most of what passes between two small cases.
template <class Ready>
bool wait_awake(const Ready& ready) {
  for (const Stopwatch watch; !ready(); std::this_thread::yield()) {
    if (watch.elapsed() > Seconds(250e-6)) return false;
  }
  return true;
}

}  // namespace gpuharness::os
