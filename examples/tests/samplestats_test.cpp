// Ordinary GoogleTest cases: nothing here knows about gpuharness.
#include <gtest/gtest.h>

#include <numeric>
#include <samplestats.hpp>

namespace samplestats {
namespace {

std::vector<float> ramp(std::size_t size) {
  std::vector<float> values(size);
  std::iota(values.begin(), values.end(), 0.0F);
  return values;
}

class Stats : public testing::Test {
  void SetUp() override {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) GTEST_SKIP() << "no CUDA GPU";
  }
};

TEST_F(Stats, MomentsOfARamp) {
  const auto [mean, variance] = moments(Samples(ramp(1001)));
  EXPECT_DOUBLE_EQ(mean, 500);
  EXPECT_DOUBLE_EQ(variance, 83500);
}

TEST_F(Stats, StreamsUnevenChunks) {
  const Moments found = streamed_moments(ramp(2'500'001), 1 << 18);
  EXPECT_DOUBLE_EQ(found.mean, 1'250'000);
}

TEST_F(Stats, StandardisesAMillionSamples) {
  Samples samples(ramp(1 << 20));
  standardise(samples);
  const auto [mean, variance] = moments(samples);
  EXPECT_NEAR(mean, 0, 1e-5);
  EXPECT_NEAR(variance, 1, 1e-5);
}

TEST_F(Stats, StandardisesAConstant) {
  Samples samples(std::vector<float>(300, 7));
  standardise(samples);
  EXPECT_EQ(samples.to_host(), std::vector<float>(300, 0));
}

TEST_F(Stats, HistogramCountsEverySample) {
  EXPECT_EQ(histogram(Samples(ramp(1000)), 0, 1000, 4), std::vector<unsigned>(4, 250));
}

TEST_F(Stats, HistogramKeepsOutliers) {
  auto values = ramp(256);
  values.front() = -1e11F;
  values.back() = 1e11F;
  EXPECT_EQ(histogram(Samples(values), 0, 256, 2), std::vector<unsigned>(2, 128));
}

}  // namespace
}  // namespace samplestats
