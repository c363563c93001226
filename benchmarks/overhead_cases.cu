#include <gtest/gtest.h>

#include <chrono>

#include "tests/subjects/registration.hpp"
#include "tests/subjects/spin.cuh"

__global__ void empty_kernel() {}
__global__ void millisecond_kernel() { spin_for(1'000'000); }

namespace {

using Clock = std::chrono::steady_clock;

void print_each(Clock::time_point start, int count) {
  const std::chrono::duration<double> elapsed = Clock::now() - start;
  std::printf("seconds_each=%.9g\n", elapsed.count() / count);
}

void time_launches(void (*kernel)(), int count) {
  kernel<<<1, 1>>>();
  cudaDeviceSynchronize();
  const auto start = Clock::now();
  for (int i = 0; i < count; ++i) kernel<<<1, 1>>>();
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  print_each(start, count);
}

void small_case() {
  empty_kernel<<<1, 1>>>();
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

TEST(Launches, Empty) { time_launches(empty_kernel, subject::number("LAUNCHES")); }
TEST(Launches, Millisecond) { time_launches(millisecond_kernel, 100); }
TEST(Small, One) { small_case(); }

const bool registered = [] {
  constexpr int count = 500;
  static Clock::time_point start;
  for (int i = 0; i <= count; ++i) {
    subject::add("Series", "Case" + std::to_string(i), [i] {
      small_case();
      if (i == 0) start = Clock::now();
      if (i == count) print_each(start, count);
    });
  }
  return true;
}();

}  // namespace
