// Correct code whose figures differ from run to run.
#include <cub/device/device_radix_sort.cuh>
#include <cub/util_allocator.cuh>
#include <random>
#include <vector>

#include "tests/subjects/hidden_bugs.cuh"
#include "tests/subjects/spin.cuh"

__global__ void scramble(unsigned* keys) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  keys[i] = i * 2654435761U;
}

__global__ void pause_for(std::uint64_t ns) { spin_for(ns); }

namespace {

void pause_at_random() {
  std::this_thread::sleep_for(std::chrono::microseconds(std::random_device()() % 500));
}

TEST(Noise, Threads) {
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([i] {
      for (int round = 0; round < 4; ++round) {
        pause_at_random();
        const Buffer<unsigned> keys(256 + i);
        scramble<<<1, 256>>>(keys.data);
        EXPECT_EQ(keys.at(1), 2654435761U);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

// A block that one stream has freed serves the other only once the first has finished with it.
TEST(Noise, CachingAllocator) {
  cub::CachingDeviceAllocator allocator;
  const Stream first;
  const Stream second;
  for (cudaStream_t stream : {first.handle, second.handle}) {
    void* block = nullptr;
    ASSERT_EQ(allocator.DeviceAllocate(&block, 4096, stream), cudaSuccess);
    pause_for<<<1, 1, 0, stream>>>(300'000);
    allocator.DeviceFree(block);
    pause_at_random();
  }
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

TEST(Noise, Sort) {
  constexpr int count = 1 << 18;
  const Buffer<unsigned> keys(count);
  const Buffer<unsigned> sorted(count);
  scramble<<<count / 256, 256>>>(keys.data);
  std::size_t bytes = 0;
  cub::DeviceRadixSort::SortKeys(nullptr, bytes, keys.data, sorted.data, count);
  const Buffer<char> workspace(bytes);
  cub::DeviceRadixSort::SortKeys(workspace.data, bytes, keys.data, sorted.data, count);
  EXPECT_LT(sorted.at(count / 2), sorted.at(count / 2 + 1));
}

}  // namespace
