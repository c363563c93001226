// Cases that need real CUDA. Built optimised, with -lineinfo.
#include <cuda.h>
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <nvtx3/nvToolsExtCudaRt.h>

#include <array>

#include "tests/subjects/device.hpp"
#include "tests/subjects/spin.cuh"

__global__ void wait_kernel(std::uint64_t ns) { spin_for(ns); }

template <class T, int Size>
__global__ void tile_kernel(T* data) {
  __shared__ T tile[Size];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[Size - 1 - threadIdx.x];
}

__global__ void stack_kernel(int* data) {
  int scratch[256] = {};
  for (int i = 0; i <= data[2]; ++i) scratch[data[i] & 255] += i + 1;
  data[0] = scratch[data[1] & 255];
}

#if CUDART_VERSION >= 13000
__global__ void loop_kernel(cudaGraphConditionalHandle handle, int* count) {
  cudaGraphSetConditional(handle, ++*count < 3 ? 1 : 0);
}
#endif

namespace {

constexpr std::uint64_t millisecond = 1'000'000;

template <class... Args>
CUresult driver(const char* symbol, Args... args) {
  void* entry = dlsym(dlopen("libcuda.so.1", RTLD_NOW), symbol);
  return reinterpret_cast<CUresult (*)(Args...)>(entry)(args...);
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

int* zeroed(std::size_t bytes) {
  int* data = nullptr;
  cudaMalloc(&data, bytes);
  cudaMemset(data, 0, bytes);
  return data;
}

TEST(Cuda, Everything) {
  cudaStream_t stream = new_stream();
  nvtxNameCudaStreamA(stream, "upload");
  int* data = zeroed(1 << 20);
  int* pooled = nullptr;
  std::array<int, 256> host{};
  cudaMallocAsync(&pooled, 1 << 19, stream);
  cudaMemcpy(data, host.data(), sizeof host, cudaMemcpyHostToDevice);
  tile_kernel<int, 64><<<dim3(3, 2), 64, 128, stream>>>(data);
  stack_kernel<<<1, 1, 0, stream>>>(data);
  cudaFreeAsync(pooled, stream);
  cudaStreamSynchronize(stream);
  cudaMemcpy(host.data(), data, 512, cudaMemcpyDeviceToHost);
  EXPECT_EQ(cudaFree(data), cudaSuccess);
}

TEST(Cuda, OtherLaunchCalls) {
  std::uint64_t ns = 1;
  void* argument = &ns;
  const cudaLaunchConfig_t config{dim3(2), dim3(32)};
  EXPECT_EQ(cudaLaunchKernelEx(&config, wait_kernel, ns), cudaSuccess);
  EXPECT_EQ(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(wait_kernel), 3, 32, &argument),
            cudaSuccess);
  wait_kernel<<<4, 32, 0, cudaStreamPerThread>>>(ns);
  device::mark(71);
}

class OldStream : public testing::Test {
 protected:
  static void SetUpTestSuite() { stream = new_stream(); }
  static inline cudaStream_t stream = nullptr;
};

TEST_F(OldStream, WaitsOnAnEvent) {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  wait_kernel<<<1, 1, 0, stream>>>(millisecond);
  cudaEventRecord(event, stream);
  wait_kernel<<<1, 1, 0, stream>>>(20 * millisecond);
  EXPECT_EQ(cudaEventSynchronize(event), cudaSuccess);
}

TEST_F(OldStream, NeverWaits) { wait_kernel<<<1, 1, 0, stream>>>(20 * millisecond); }

TEST(Contexts, Two) {
  device::slow();
  CUcontext second = nullptr;
  ASSERT_EQ(driver("cuCtxCreate_v2", &second, 0U, 0), CUDA_SUCCESS);
  device::slow();
  EXPECT_EQ(driver("cuCtxPopCurrent_v2", &second), CUDA_SUCCESS);
}

void expect_no_context() {
  unsigned flags = 0;
  int active = 1;
  CUcontext current = nullptr;
  driver("cuInit", 0U);
  driver("cuDevicePrimaryCtxGetState", 0, &flags, &active);
  driver("cuCtxGetCurrent", &current);
  EXPECT_EQ(active, 0);
  EXPECT_EQ(current, nullptr);
}

TEST(Untouched, DriverIsNotStarted) {
  CUcontext current = nullptr;
  EXPECT_EQ(driver("cuCtxGetCurrent", &current), CUDA_ERROR_NOT_INITIALIZED);
}
TEST(Untouched, NoContext) { expect_no_context(); }
TEST(Untouched, StillNoContext) { expect_no_context(); }

TEST(Untouched, LeavesAnError) {
  EXPECT_EQ(cudaSetDevice(999), cudaErrorInvalidDevice);
  device::mark(1);
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorInvalidDevice);
}
TEST(Untouched, FindsTheError) { EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice); }

TEST(Reset, MidCase) {
  zeroed(1 << 20);
  device::slow();
  EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
  zeroed(1 << 19);
  device::slow();
}

TEST(Reset, AtTheEnd) {
  device::slow();
  EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
}

TEST(Reset, LeavesWorkForExit) {
  device::mark(1);
  static struct AtExit {
    ~AtExit() {
      device::slow();
      cudaDeviceReset();
      device::slow();
    }
  } at_exit;
}

class SharedGraph : public testing::TestWithParam<int> {
 protected:
  static void SetUpTestSuite() {
    stream = new_stream();
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    wait_kernel<<<1, 1, 0, stream>>>(1000);
    wait_kernel<<<2, 1, 0, stream>>>(1000);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&replay, graph, 0);
  }
  static inline cudaStream_t stream = nullptr;
  static inline cudaGraphExec_t replay = nullptr;
};

TEST_P(SharedGraph, Replays) {
  for (int i = 0; i <= GetParam(); ++i) EXPECT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess);
}
INSTANTIATE_TEST_SUITE_P(Graph, SharedGraph, testing::Range(0, 3));

cudaStream_t capturing = nullptr;

TEST(MidCapture, Begins) {
  capturing = new_stream();
  wait_kernel<<<1, 1, 0, new_stream()>>>(20 * millisecond);
  EXPECT_EQ(cudaStreamBeginCapture(capturing, cudaStreamCaptureModeGlobal), cudaSuccess);
  wait_kernel<<<1, 1, 0, capturing>>>(1000);
}

TEST(MidCapture, Ends) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(capturing, &graph), cudaSuccess);
  cudaGraphInstantiate(&replay, graph, 0);
  EXPECT_EQ(cudaGraphLaunch(replay, capturing), cudaSuccess);
}

#if CUDART_VERSION >= 13000
TEST(Conditional, Loop) {
  int* count = zeroed(sizeof(int));
  cudaDeviceSynchronize();
  cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  cudaGraphNodeParams loop{cudaGraphNodeTypeConditional};
  cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault);
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
  cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop);
  cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                cudaStreamCaptureModeGlobal);
  loop_kernel<<<1, 1, 0, stream>>>(loop.conditional.handle, count);
  cudaStreamEndCapture(stream, nullptr);
  cudaGraphExec_t replay = nullptr;
  cudaGraphInstantiate(&replay, graph, 0);
  EXPECT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess);
}
#endif

TEST(Optimised, TemplateKernel) {
  int* data = zeroed(1024);
  ADD_FAILURE();
  tile_kernel<int, 32><<<1, 32>>>(data);
}

}  // namespace
