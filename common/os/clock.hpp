#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <thread>

namespace gpuharness::os {

using Seconds = std::chrono::duration<double>;

/// The clock of every record. CUPTI is told to use it for device times too, and it is the same in
/// all processes of a machine.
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

/// Polls `ready` for up to 250 µs, and returns whether it became true. Call it before a blocking
/// wait that is usually short, because going to sleep and being woken would take longer than the
/// wait.
template <class Ready>
bool spin_briefly(const Ready& ready) {
  for (const Stopwatch watch; !ready(); std::this_thread::yield()) {
    if (watch.elapsed() > Seconds(250e-6)) return false;
  }
  return true;
}

}  // namespace gpuharness::os
