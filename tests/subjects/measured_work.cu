// With MORE_WORK, one kernel does 1% more and another takes twice as long.
#include "tests/subjects/hidden_bugs.cuh"

#ifdef MORE_WORK
constexpr int extra = 1;
#else
constexpr int extra = 0;
#endif

__global__ void smooth(float* data, int rounds) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = data[i];
  for (int round = 0; round < rounds; ++round) x = x * 0.5F + 1;
  for (int round = 0; round < 30 + 13 * extra; ++round) x = x * x - 3;  // line of smooth
  data[i] = x;
}

__global__ void iterate(float* data, int rounds) {
  float x = data[threadIdx.x];
  for (int round = 0; round < rounds; ++round) x = x * 0.5F + 1;
  data[threadIdx.x] = x;
}

__global__ void increment(float4* data) {
  float4& four = data[blockIdx.x * blockDim.x + threadIdx.x];
  four = {four.x + 1, four.y + 1, four.z + 1, four.w + 1};
}

namespace {

// Its data is far larger than any L2 cache.
TEST(Work, Streams) {
  constexpr int count = 1 << 26;
  const Buffer<float4> data(count);
  increment<<<count / 256, 256>>>(data.data);
  EXPECT_EQ(data.at(5).w, 1);
}

TEST(Work, OnePercent) {
  const Buffer<float> data(1 << 16);
  smooth<<<256, 256>>>(data.data, 1000);
  EXPECT_NEAR(data.at(), 1, 3);
}

TEST(Work, Slow) {
  const Buffer<float> data(256);
  iterate<<<1, 256>>>(data.data, 100'000 << extra);
  EXPECT_EQ(data.at(), 2);
}

TEST(Work, WarmsUp) {
  const Buffer<float> data(256);
  for (const int rounds : {0, 100'000, 100'000}) iterate<<<1, 256>>>(data.data, rounds);
  EXPECT_EQ(data.at(), 2);
}

}  // namespace
