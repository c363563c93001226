// Each kind of device fault, in optimised code. The tests find the lines by their comments.
#include <gtest/gtest.h>

#include <cassert>

#include "tests/subjects/device.hpp"
#include "tests/subjects/spin.cuh"

/// An index 16 GiB past the buffer. The window of shared memory lies at a random place in the first
/// 4 GiB, and a store into it gives CUDA_ERROR_INVALID_ADDRESS_SPACE.
constexpr long wild = 1L << 32;

__global__ void last_store_kernel(int* data) {
  data[threadIdx.x == 5 && blockIdx.x == 1 ? wild : 0] = 1;  // line of LastStore
}

__global__ void misaligned_kernel(char* data) {
  *reinterpret_cast<int*>(data + 1) += 1;  // line of Misaligned
}

__global__ void assert_kernel(const int* data) {
  assert(data == nullptr);  // line of Assert
}

__global__ void trap_kernel(const int* data) {
  if (data != nullptr) __trap();  // line of Trap
}

__global__ void graph_kernel(int* data) {
  data[wild] += 1;  // line of InAGraph
}

__device__ __forceinline__ void store_at(volatile int* data, long index) {
  data[index] = 1;  // line of the helper
}

/// compute-sanitizer stops at the first store, just past the buffer. The GPU faults at the second.
__global__ void helper_kernel(int* data) {
  store_at(data, 130);  // line of InAHelper
  store_at(data, wild);
}

__global__ void flag_kernel(const volatile int* flag) {
  const std::uint64_t start = device_ns();
  while (*flag == 0 && device_ns() - start < 8'000'000'000) continue;  // line of Hangs
}

namespace {

class Faults : public testing::Test {
 protected:
  void SetUp() override {
    cudaMalloc(&data, 512);
    cudaMemset(data, 0, 512);
    cudaStreamCreate(&stream);
    device::mark(1);
  }
  void TearDown() override { device::mark(2); }

  int* data = nullptr;
  cudaStream_t stream = nullptr;
};

TEST_F(Faults, LastStore) { last_store_kernel<<<2, 32>>>(data); }
TEST_F(Faults, Misaligned) { misaligned_kernel<<<1, 1>>>(reinterpret_cast<char*>(data)); }
TEST_F(Faults, Assert) { assert_kernel<<<1, 1>>>(data); }
TEST_F(Faults, Trap) { trap_kernel<<<1, 1>>>(data); }
TEST_F(Faults, InAHelper) { helper_kernel<<<1, 1>>>(data); }
TEST_F(Faults, Hangs) { flag_kernel<<<2, 64, 0, stream>>>(data); }

TEST_F(Faults, InAGraph) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  graph_kernel<<<1, 1, 0, stream>>>(data);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&replay, graph, 0);
  cudaGraphLaunch(replay, stream);
}

TEST_F(Faults, HiddenByAReset) {
  device::fault();
  cudaDeviceSynchronize();
  cudaDeviceReset();
}

}  // namespace
