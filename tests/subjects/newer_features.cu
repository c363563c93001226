// Correct and incorrect uses of the parts of CUDA that an observer easily gets wrong.
#include <cuda.h>
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>
#include <vector>

#include "tests/subjects/spin.cuh"

#if CUDART_VERSION >= 13000
#include <nvtx3/nvToolsExtPayload.h>
#endif

void launch_parent(int* count);
int count_records_of(void (*work)());

constexpr std::size_t mebibyte = 1 << 20;
constexpr std::size_t far_away = std::size_t{1} << 36;

__global__ void store_kernel(int* data) { *data = 7; }

__global__ void late_read_kernel(int* data, std::size_t index, std::uint64_t after_ns) {
  spin_for(after_ns);
  *data = data[index];
}

/// The program does not link the driver, so that it can be built without one.
#define DRIVER(function, ...)                                                               \
  EXPECT_EQ(reinterpret_cast<decltype(&function)>(                                          \
                dlsym(dlopen("libcuda.so.1", RTLD_NOW), SYMBOL_OF(function)))(__VA_ARGS__), \
            CUDA_SUCCESS)
#define SYMBOL_OF(function) #function

namespace {

/// Every case may use this, so none has to allocate.
int* scratch() {
  static int* const data = [] {
    int* block = nullptr;
    cudaMalloc(&block, mebibyte);
    return block;
  }();
  return data;
}

void store_and_wait() {
  store_kernel<<<1, 1>>>(scratch());
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

TEST(Earlier, Works) { store_and_wait(); }

#if CUDART_VERSION >= 13000
TEST(Green, IsCurrentAndThenDestroyed) {
  int* data = scratch();
  CUdevResource whole{};
  CUdevResource part{};
  CUdevResourceDesc description = nullptr;
  unsigned parts = 1;
  DRIVER(cuDeviceGetDevResource, 0, &whole, CU_DEV_RESOURCE_TYPE_SM);
  DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &whole, nullptr, 0, 16);
  DRIVER(cuDevResourceGenerateDesc, &description, &part, 1);
  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
  DRIVER(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  DRIVER(cuCtxFromGreenCtx, &context, green);
  DRIVER(cuCtxPushCurrent, context);
  store_kernel<<<1, 1>>>(data);
  DRIVER(cuCtxSynchronize);
  DRIVER(cuCtxPopCurrent, &context);
  DRIVER(cuGreenCtxDestroy, green);
}

TEST(Batch, CopiesManySmallPieces) {
  constexpr std::size_t count = 200;
  std::vector<void*> to;
  std::vector<const void*> from;
  for (std::size_t i = 0; i < count; ++i) {
    from.push_back(scratch() + i * 64);
    to.push_back(scratch() + (count + i) * 64);
  }
  const std::vector<std::size_t> sizes(count, 32);
  cudaMemcpyAttributes attributes{cudaMemcpySrcAccessOrderStream};
  std::size_t first = 0;
  cudaStream_t stream = new_stream();
  EXPECT_EQ(cudaMemcpyBatchAsync(to.data(), from.data(), sizes.data(), count, &attributes, &first,
                                 1, stream),
            cudaSuccess);
  cudaStreamSynchronize(stream);
}

TEST(Payload, IsPushedInsideARange) {
  nvtxRangePushA("outer");
  const nvtxPayloadData_t payload{NVTX_TYPE_PAYLOAD_SCHEMA_RAW, 1, "x"};
  nvtxRangePushPayload(nullptr, &payload, 1);
  nvtxRangePop();
  nvtxMarkA("still inside");
  nvtxRangePop();
}
#endif

/// Ends a capture in the way that the parameter names, and then faults without waiting.
class BrokenCapture : public testing::TestWithParam<const char*> {};
TEST_P(BrokenCapture, ThenFaults) {
  const std::string how = GetParam();
  store_and_wait();
  cudaStream_t captured = new_stream();
  cudaStream_t other = new_stream();
  cudaStreamBeginCapture(captured, cudaStreamCaptureModeRelaxed);
  if (how == "invalidated") {
    cudaGraph_t graph = nullptr;
    cudaStreamSynchronize(captured);
    EXPECT_NE(cudaStreamEndCapture(captured, &graph), cudaSuccess);
  }
  if (how == "destroyed") cudaStreamDestroy(captured);
  late_read_kernel<<<1, 1, 0, other>>>(scratch(), far_away, 20'000'000);
  if (how != "open") cudaStreamDestroy(other);
}
INSTANTIATE_TEST_SUITE_P(How, BrokenCapture, testing::Values("invalidated", "destroyed", "open"),
                         [](const auto& info) { return info.param; });

TEST(Outlasting, Faults) { late_read_kernel<<<1, 1>>>(scratch(), far_away, 700'000'000); }
TEST(Outlasting, Finishes) { late_read_kernel<<<1, 1>>>(scratch(), 0, 700'000'000); }
TEST(Later, UsesNoGpu) { sleep(2); }
TEST(Later, Works) { store_and_wait(); }
TEST(Later, Faults) {
  store_and_wait();
  late_read_kernel<<<1, 1>>>(scratch(), far_away, 0);
  cudaDeviceSynchronize();
}

/// The parameter says whether the memory is left allocated.
class Memory : public testing::TestWithParam<bool> {
 protected:
  static void SetUpTestSuite() { scratch(); }
};
INSTANTIATE_TEST_SUITE_P(Of, Memory, testing::Bool(),
                         [](const auto& info) { return info.param ? "Leaks" : "Frees"; });

TEST_P(Memory, Physical) {
  constexpr std::size_t bytes = 2 * mebibyte;
  CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED};
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle handle = 0;
  CUdeviceptr range = 0;
  DRIVER(cuMemCreate, &handle, bytes, &properties, 0);
  DRIVER(cuMemAddressReserve, &range, 2 * bytes, 0, 0, 0);
  for (const auto address : {range, range + bytes}) DRIVER(cuMemMap, address, bytes, 0, handle, 0);
  DRIVER(cuMemSetAccess, range, 2 * bytes, &access, 1);
  if (!GetParam()) DRIVER(cuMemRelease, handle);
  DRIVER(cuMemUnmap, range, 2 * bytes);
  DRIVER(cuMemAddressFree, range, 2 * bytes);
}

TEST_P(Memory, Graph) {
  cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  int* temporary = nullptr;
  int* result = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&temporary, 3 * mebibyte, stream);
  cudaMallocAsync(&result, mebibyte, stream);
  store_kernel<<<1, 1, 0, stream>>>(temporary);
  cudaFreeAsync(temporary, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, stream);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  if (!GetParam()) cudaFree(result);
}

TEST_P(Memory, Array) {
  const auto format = cudaCreateChannelDesc<float>();
  for (int round = 0; round < 4; ++round) {
    cudaArray_t array = nullptr;
    EXPECT_EQ(cudaMallocArray(&array, &format, 1024, 768), cudaSuccess);
    if (!GetParam() || round < 3) cudaFreeArray(array);
  }
}

TEST(Unseen, ChildKernels) {
  launch_parent(scratch());
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

TEST(Unseen, Migrations) {
  int* data = nullptr;
  cudaMallocManaged(&data, sizeof *data);
  store_kernel<<<1, 1>>>(data);
  cudaDeviceSynchronize();
  EXPECT_EQ(*data, 7);
  cudaFree(data);
}

/// It must be the first case of its process, because a child cannot use its parent's CUDA.
TEST(Forked, ChildLaunches) {
  if (fork() == 0) {
    store_and_wait();
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  wait(&status);
  EXPECT_EQ(status, 0);
}

TEST(Threads, FourHundredAtOnce) {
  int* data = scratch();
  std::atomic<int> launched{0};
  std::vector<std::thread> threads(400);
  for (auto& thread : threads) {
    thread = std::thread([&] {
      store_kernel<<<1, 1>>>(data);
      for (++launched; launched < 400;) usleep(1000);
    });
  }
  for (auto& thread : threads) thread.join();
  cudaDeviceSynchronize();
}

TEST(OwnProfiler, SeesItsKernel) { EXPECT_EQ(count_records_of(store_and_wait), 1); }

}  // namespace
