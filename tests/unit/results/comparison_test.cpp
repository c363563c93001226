#include "tool/analysis/comparison.hpp"

#include <gtest/gtest.h>

#include <random>

namespace gpuharness::analysis {
namespace {

Times noisy_times(std::mt19937& random, double median, double sigma, int repeats) {
  std::normal_distribution<double> normal(median, median * sigma);
  std::vector<std::uint64_t> samples(repeats);
  for (auto& sample : samples) sample = static_cast<std::uint64_t>(std::max(normal(random), 1.0));
  return Times::of(samples).value();
}

int alarms_in_1000(double factor, double sigma, int repeats) {
  std::mt19937 random(7);
  int alarms = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const Times base = noisy_times(random, 50'000, sigma, repeats);
    alarms += compare_times(base, noisy_times(random, 50'000 * factor, sigma, repeats), 0.05) ==
              Direction::worse;
  }
  return alarms;
}

TEST(Comparison, NoiseAloneSeldomRaisesAnAlarm) {
  EXPECT_EQ(alarms_in_1000(1, 0.01, 3), 0);
  EXPECT_LE(alarms_in_1000(1, 0.2, 3), 5);
  EXPECT_EQ(alarms_in_1000(1, 0.2, 10), 0);
}

TEST(Comparison, TenPercentStandsOutOfOnePercentOfNoise) {
  EXPECT_GE(alarms_in_1000(1.1, 0.01, 5), 980);
}

TEST(Comparison, SaysWhenNoiseHidesTheAnswer) {
  EXPECT_EQ(compare_times({5, 8000, 10'000, 12'000}, {5, 9000, 12'000, 14'000}, 0.05),
            Direction::unclear);
  EXPECT_EQ(compare_times({5, 1000, 1000, 1000}, {5, 1100, 1100, 1100}, 0.05), std::nullopt);
  EXPECT_EQ(compare_times({5, 9000, 9000, 9000}, {5, 5000, 5000, 5000}, 0.05), Direction::better);
  EXPECT_FALSE(Times::of({1, 2}));
}

}  // namespace
}  // namespace gpuharness::analysis
