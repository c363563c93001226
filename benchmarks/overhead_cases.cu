#include <gtest/gtest.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>
#include <vector>

#include "tests/subjects/registration.hpp"
#include "tests/subjects/spin.cuh"

__global__ void empty_kernel() {}
__global__ void millisecond_kernel() { spin_for(1'000'000); }

namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void launch_and_wait(void (*kernel)(), int count, cudaStream_t stream = nullptr) {
  for (int i = 0; i < count; ++i) kernel<<<1, 1, 0, stream>>>();
  ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
}

/// A shared host slows a thread for tens of milliseconds at a time, so the median window counts.
/// Each is long enough to hold several turns of every buffer.
template <class Window>
void print_median(int windows, int launches, Window window) {
  launch_and_wait(empty_kernel, 1);
  std::vector<double> seconds(windows);
  for (double& each : seconds) {
    const auto start = Clock::now();
    window(launches);
    each = seconds_since(start);
  }
  std::sort(seconds.begin(), seconds.end());
  std::printf("seconds_each=%.9g\n", seconds[windows / 2] / launches);
}

/// Times a window of launches for each line in the pipe that REQUESTS names, and answers in the
/// pipe ANSWERS. The processes that are compared can so take turns on one core, milliseconds apart.
TEST(Launches, OnRequest) {
  launch_and_wait(empty_kernel, 10'000);
  // The threads of CUDA and of the tracer exist by now, and keep the other cores.
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(subject::number("CORE"), &cores);
  ASSERT_EQ(sched_setaffinity(0, sizeof cores, &cores), 0);
  std::ifstream requests(std::getenv("REQUESTS"));
  std::ofstream answers(std::getenv("ANSWERS"));
  for (int count = 0; requests >> count;) {
    launch_and_wait(empty_kernel, 200);  // The GPU has to switch to this process first.
    const auto start = Clock::now();
    launch_and_wait(empty_kernel, count);
    answers << seconds_since(start) / count << std::endl;
  }
}

TEST(Launches, FromEightThreads) {
  print_median(5, 16'000, [](int count) {
    std::vector<std::thread> threads(8);
    for (auto& thread : threads)
      thread = std::thread(launch_and_wait, empty_kernel, count / 8, cudaStreamPerThread);
    for (auto& thread : threads) thread.join();
  });
}

TEST(Launches, Millisecond) {
  print_median(3, 50, [](int count) { launch_and_wait(millisecond_kernel, count); });
}

TEST(Launches, Storm) { launch_and_wait(empty_kernel, subject::number("LAUNCHES")); }

const bool registered = [] {
  for (int i = 0; i < 100; ++i)
    subject::add("Small", "Case" + std::to_string(i), [] { launch_and_wait(empty_kernel, 1); });

  // Far more cases than the supervisor queues, so the writing of their artifacts is in the time.
  constexpr int count = 2000;
  static Clock::time_point start;
  for (int i = 0; i <= count; ++i) {
    subject::add("Series", "Case" + std::to_string(i), [i] {
      launch_and_wait(empty_kernel, 1);
      if (i == 0) start = Clock::now();
      if (i == count) std::printf("seconds_each=%.9g\n", seconds_since(start) / count);
    });
  }
  return true;
}();

}  // namespace
