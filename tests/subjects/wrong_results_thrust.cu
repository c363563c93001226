// Wrong results from code that uses Thrust and CUB. A comment marks the store that makes each, or
// the host's call if that store is the library's own.
#include <thrust/device_vector.h>
#include <thrust/for_each.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_scan.cuh>

#include "tests/subjects/wrong_results.cuh"

struct ToFahrenheit {
  float coldest;
  __device__ float operator()(float celsius) const { return fmaxf(celsius, coldest) * 1.8F + 32; }
};

TWINS(ThrustTransform) {
  const auto celsius = tabulate(3000, [](int i) { return i == 2222 ? -61.5F : i / 50.0F; });
  const thrust::device_vector<float> in(celsius.begin(), celsius.end());
  thrust::device_vector<float> out(3000);
  const ToFahrenheit convert{bug ? -50.0F : -273.15F};
  thrust::transform(in.begin(), in.end(), out.begin(), convert);  // store of ThrustTransform
  const thrust::host_vector<float> got = out;
  for (int i = 0; i < 3000; ++i) EXPECT_NEAR(got[i], celsius[i] * 1.8F + 32, 1e-3);
}

struct LeapDays {
  int* days;
  int century;
  __device__ void operator()(int year) const {
    const bool leap = year % 4 == 0 && (year % 100 != 0 || year % century == 0);
    days[year - 1901] = leap ? 366 : 365;  // store of ThrustForEach
  }
};

// Each use of days[i] copies one element to the host.
TWINS(ThrustForEach) {
  thrust::device_vector<int> days(150);
  const LeapDays count_days{days.data().get(), bug ? 300 : 400};
  thrust::for_each_n(thrust::counting_iterator<int>(1901), 150, count_days);
  for (int i = 0; i < 150; ++i) {
    const int got = days[i];
    EXPECT_EQ(got, i % 4 == 3 ? 366 : 365);
  }
}

__global__ void scramble(int* keys, int spoiled) {
  const int i = global_index();
  keys[i] = i * 389 % 16384 * 10 + (i == spoiled ? 3 : 0);  // store of ThrustSort
}

TWINS(ThrustSort) {
  Array<int> keys(16384);
  scramble<<<64, threads>>>(keys.data, bug ? 777 : -1);
  thrust::sort(thrust::device, keys.data, keys.data + 16384);
  const auto got = keys.download();
  for (int i = 0; i < 16384; ++i) ASSERT_EQ(got[i], 10 * i);
}

TWINS(ThrustReduce) {
  const auto values = tabulate(1000, [](int i) { return i + 1LL; });
  const thrust::device_vector<long long> in(values.begin(), values.end());
  const auto end = bug ? in.end() - 1 : in.end();
  const long long sum = thrust::reduce(in.begin(), end, 0LL);  // store of ThrustReduce
  EXPECT_EQ(sum, 500500);
}

TWINS(CubScan) {
  Array<int> in(tabulate(5000, [](int i) { return i < 40 ? 0 : 3; })), out(5000);
  Array<char> scratch(1 << 16);
  std::size_t bytes = scratch.bytes();
  using Scan = cub::DeviceScan;
  if (bug) Scan::InclusiveSum(scratch.data, bytes, in.data, out.data, 5000);  // store of CubScan
  if (!bug) Scan::ExclusiveSum(scratch.data, bytes, in.data, out.data, 5000);
  const auto expected = tabulate(5000, [](int i) { return 3 * std::max(i - 40, 0); });
  EXPECT_THAT(out.download(), testing::ElementsAreArray(expected));
}

__global__ void scan_rows(const int* in, int* out, int valid) {
  using Load = cub::BlockLoad<int, 128, 4>;
  using Scan = cub::BlockScan<int, 128>;
  using Store = cub::BlockStore<int, 128, 4>;
  int items[4];
  Load().Load(in + blockIdx.x * 512, items, blockIdx.x == 2 ? valid : 512, 0);
  Scan().InclusiveSum(items, items);
  Store().Store(out + blockIdx.x * 512, items);  // store of CubBlockStore
}

TWINS(CubBlockStore) {
  Array<int> in(tabulate(2048, [](int i) { return 1 + i / 512; })), out(2048);
  scan_rows<<<4, 128>>>(in.data, out.data, bug ? 511 : 512);
  const auto got = out.download();
  for (int i = 0; i < 2048; ++i) EXPECT_EQ(got[i], (1 + i / 512) * (i % 512 + 1));
}
