// Correct code that notices where its memory lies, or that waits inside its kernels.
#include <gpuharness/matchers.hpp>
#include <vector>

#include "tests/subjects/hidden_bugs.cuh"
#include "tests/subjects/newer_features.cuh"
#include "tests/subjects/spin.cuh"

__global__ void raise_flag(int* flag) { *flag = 1; }

/// Raises the flag, or clears `came` unless it comes within two seconds. Two different kernels
/// would not share a multiprocessor if they needed different amounts of shared memory.
__global__ void use_flag(volatile int* flag, int* came) {
  __shared__ volatile std::uint64_t start;
  start = device_ns();
  if (came == nullptr) *flag = 1;
  while (*flag == 0 && device_ns() - start < 2'000'000'000) {
  }
  if (*flag == 0) *came = 0;
}

/// Each block waits for the one before it, as the blocks of a scan with look-back do.
__global__ void relay(volatile int* turn) {
  const std::uint64_t start = device_ns();
  while (*turn != static_cast<int>(blockIdx.x) && device_ns() - start < 2'000'000'000) {
  }
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(const_cast<int*>(turn), 1);
}

__global__ void add_one(int* data) { ++data[blockIdx.x * blockDim.x + threadIdx.x]; }

namespace {

TEST(Correct, AsksAboutItsMemory) {
  const Buffer<char> data(1000);
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
  const auto inside = reinterpret_cast<CUdeviceptr>(data.data + 999);
  DRIVER(cuMemGetAddressRange, &start, &bytes, inside);
  EXPECT_EQ(start, reinterpret_cast<CUdeviceptr>(data.data));
  EXPECT_EQ(start % 256, 0U);
  EXPECT_EQ(bytes, 1000U);
  DRIVER(cuPointerGetAttribute, &bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE, inside);
  EXPECT_EQ(bytes, 1000U);
  CUcontext owner = nullptr;
  CUcontext current = nullptr;
  DRIVER(cuPointerGetAttribute, &owner, CU_POINTER_ATTRIBUTE_CONTEXT, inside);
  DRIVER(cuCtxGetCurrent, &current);
  EXPECT_EQ(owner, current);
  cudaPointerAttributes attributes{};
  cudaPointerGetAttributes(&attributes, data.data);
  EXPECT_EQ(attributes.type, cudaMemoryTypeDevice);
  int may_be_shared = 0;
  DRIVER(cuPointerGetAttribute, &may_be_shared, CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE,
         inside);
  EXPECT_EQ(may_be_shared, 1);
  void* freed = nullptr;
  cudaMallocHost(&freed, 64);
  cudaFreeHost(freed);
  cudaPointerGetAttributes(&attributes, freed);
  EXPECT_EQ(attributes.type, cudaMemoryTypeUnregistered);
}

TEST(Correct, GetsTheDriversErrors) {
  char* data = nullptr;
  EXPECT_EQ(cudaMalloc(&data, std::size_t{1} << 46), cudaErrorMemoryAllocation);
  ASSERT_EQ(cudaMalloc(&data, 1000), cudaSuccess);
  EXPECT_EQ(cudaFree(data + 4), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFreeHost(data), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(data), cudaSuccess);
  EXPECT_EQ(cudaFree(data), cudaErrorInvalidValue);
  cudaGetLastError();
}

TEST(Correct, ReadsItsPoolsStatistics) {
  cudaMemPool_t pool = nullptr;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  const auto used = [&] {
    std::uint64_t bytes = 0;
    cudaDeviceSynchronize();
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &bytes);
    return bytes;
  };
  const std::uint64_t before = used();
  void* data = nullptr;
  cudaMallocAsync(&data, 4096, nullptr);
  EXPECT_EQ(used(), before + 4096);
  cudaFreeAsync(data, nullptr);
  EXPECT_EQ(used(), before);
}

TEST(Correct, AttachesManagedMemory) {
  const Stream stream;
  int* data = nullptr;
  cudaMallocManaged(&data, 100);
  EXPECT_EQ(cudaStreamAttachMemAsync(stream, data, 100), cudaSuccess);
  EXPECT_EQ(cudaFree(data), cudaSuccess);
}

TEST(Correct, AllocatesAndFreesDuringACapture) {
  const Buffer<int> data(32);
  const Stream stream;
  void* older = nullptr;
  void* newer = nullptr;
  cudaMalloc(&older, 64);
  add_one<<<1, 32>>>(data.data);
  cudaDeviceSynchronize();
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  EXPECT_EQ(cudaMalloc(&newer, 64), cudaSuccess);
  EXPECT_EQ(cudaFree(older), cudaSuccess);
  add_one<<<1, 32, 0, stream>>>(data.data);
  run_captured_graph(stream);
  EXPECT_EQ(data.at(31), 2);
  EXPECT_EQ(cudaFree(newer), cudaSuccess);
}

TEST(Correct, MixesAGraphWithLaunchesOfItsKernel) {
  const Buffer<int> data(32);
  const Stream stream;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  add_one<<<1, 32, 0, stream>>>(data.data);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  add_one<<<1, 32, 0, stream>>>(data.data);
  cudaStreamEndCapture(stream, &graph);
  ASSERT_EQ(cudaGraphInstantiate(&executable, graph, 0), cudaSuccess);
  for (int i = 0; i < 20; ++i) {
    cudaGraphLaunch(executable, stream);
    add_one<<<1, 32 - i, 0, stream>>>(data.data);
  }
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  EXPECT_EQ(data.at(0), 41);
}

TEST(Correct, WaitsForAnotherStreamsKernel) {
  const Buffer<int> flags;
  const Stream waiter;
  const Stream raiser;
  raise_flag<<<1, 1>>>(flags.data + 1);
  cudaDeviceSynchronize();
  use_flag<<<256, 32, 0, waiter>>>(flags.data, flags.data + 1);
  for (int i = 0; i < 20; ++i) use_flag<<<1, 1, 0, raiser>>>(flags.data + 2, nullptr);
  use_flag<<<1, 32, 0, raiser>>>(flags.data, nullptr);
  EXPECT_EQ(flags.at(1), 1);
}

TEST(Correct, RelaysBetweenBlocks) {
  const Buffer<int> turn;
  relay<<<100, 64>>>(turn.data);
  EXPECT_EQ(turn.at(), 100);
}

TEST(Correct, LaunchesFromSeveralThreads) {
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (unsigned blocks : {1, 10, 100, 1000}) {
    threads.emplace_back([blocks] {
      const Stream stream;
      const Buffer<int> data(std::size_t{blocks} * 128);
      for (int i = 0; i < 50; ++i) add_one<<<blocks, 128, 0, stream>>>(data.data);
      EXPECT_EQ(data.at(static_cast<int>(blocks) * 128 - 1), 50);
    });
  }
  for (auto& thread : threads) thread.join();
}

TEST(Correct, ResetsItsDevice) {
  for (int round = 0; round < 2; ++round) {
    int* pinned = nullptr;
    int* data = nullptr;
    cudaMallocHost(&pinned, 4);
    cudaMalloc(&data, 4);
    raise_flag<<<1, 1>>>(data);
    EXPECT_EQ(cudaMemcpy(pinned, data, 4, cudaMemcpyDefault), cudaSuccess);
    EXPECT_EQ(*pinned, 1);
    EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
  }
}

// The remaining cases need a fresh process with less shaking.

TEST(Restarts, ForAMatcher) {
  using namespace gpuharness;
  const auto work = capture([] {
    const Buffer<int> data(250);
    raise_flag<<<1, 1>>>(data.data);
  });
  EXPECT_THAT(work, Launches(1));
  EXPECT_THAT(work, PeakMemory(1000));
}

TEST(Restarts, ForATexture) {
  const Buffer<float> data(64);
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {data.data, {32, 0, 0, 0, cudaChannelFormatKindFloat}, 256};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  EXPECT_EQ(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr), cudaSuccess);
  cudaDestroyTextureObject(texture);
}

TEST(Restarts, ForAnotherProcess) {
  const Buffer<int> data;
  cudaIpcMemHandle_t handle{};
  EXPECT_EQ(cudaIpcGetMemHandle(&handle, data.data), cudaSuccess);
}

}  // namespace
