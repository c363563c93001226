// Correct and incorrect uses of the parts of CUDA that an observer easily gets wrong.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>
#include <vector>

#include "tests/subjects/newer_features.cuh"
#include "tests/subjects/spin.cuh"

#if CUDART_VERSION >= 13000
#include <nvtx3/nvToolsExtPayload.h>
#endif

void launch_parent(int* count, cudaStream_t stream);
int count_records_of(void (*work)());

constexpr std::size_t far_away = std::size_t{1} << 36;

__global__ void store_kernel(int* data) { *data = 7; }

__global__ void late_read_kernel(int* data, std::size_t index, std::uint64_t after_ns) {
  spin_for(after_ns);
  *data = data[index];
}

void store_and_wait() {
  store_kernel<<<1, 1>>>(scratch());
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

void store_later(int* data, cudaStream_t stream) { store_kernel<<<1, 1, 0, stream>>>(data); }

namespace {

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

// Each of these ends its context, and so erases the fault, without having waited for the kernel.
TEST(EndedContext, ByReset) {
  store_and_wait();
  late_read_kernel<<<1, 1>>>(scratch(), far_away, 20'000'000);
  cudaDeviceReset();
}
TEST(EndedContext, ByDestroy) {
  CUcontext context = new_context();
  int* data = nullptr;
  cudaMalloc(&data, sizeof *data);
  late_read_kernel<<<1, 1>>>(data, far_away, 20'000'000);
  driver_function<CUresult(CUcontext)>("cuCtxDestroy_v2")(context);
}

TEST(Outlasting, Faults) { late_read_kernel<<<1, 1>>>(scratch(), far_away, 700'000'000); }
TEST(Outlasting, Finishes) { late_read_kernel<<<1, 1>>>(scratch(), 0, 700'000'000); }
TEST(Later, UsesNoGpu) { sleep(2); }
TEST(Later, Works) { store_and_wait(); }
TEST(Later, Faults) {
  store_and_wait();
  late_read_kernel<<<1, 1>>>(scratch(), far_away, 0);
  cudaDeviceSynchronize();
}

TEST(Unseen, ChildKernels) {
  launch_parent(scratch(), nullptr);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

TEST(Unseen, ChildKernelsInAGraph) {
  int* count = scratch();
  cudaMemset(count, 0, sizeof *count);
  cudaDeviceSynchronize();
  cudaStream_t stream = new_stream();
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  launch_parent(count, stream);
  run_captured_graph(stream);
  int children = 0;
  cudaMemcpy(&children, count, sizeof children, cudaMemcpyDeviceToHost);
  EXPECT_EQ(children, 3);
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
