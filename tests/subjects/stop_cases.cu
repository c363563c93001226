// Each case has a kernel in which one known thread stores a wrong value. The debugger's tests must
// get to that thread.
#include <gtest/gtest.h>

#include "tests/subjects/stop_cases.cuh"

__global__ void clear_kernel(int* out) { out[threadIdx.x] = 0; }

__global__ void triple_kernel(int* out, int wrong) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 3 * i + (i == wrong ? 1 : 0);  // triple's store
}

__global__ void stride_kernel(int* out, int size, int wrong) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) {
    out[i] = 3 * i + (i == wrong ? 1 : 0);  // stride's store
  }
}

template <class T>
__global__ void inlining_kernel(T* out, int wrong) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int i = (row * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  store_triple(out, i, i == wrong ? 1 : 0);
}

__global__ void atomic_kernel(int* out, int wrong) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(out + i, 3 * i + (i == wrong ? 1 : 0));  // atomic's store
}

/// Later blocks compute for longer, so other threads come to the store long before the wrong one.
__global__ void long_kernel(int* out, int wrong) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float root = 1.0F + static_cast<float>(i);
  for (unsigned round = 0; round < 100 + 2000 * blockIdx.x; ++round) root = sqrtf(root);
  out[i] = 3 * i * static_cast<int>(root) + (i == wrong ? 1 : 0);  // long's store
}

namespace {

class Wrong : public testing::Test {
 protected:
  /// Each case's first launch is this one.
  void prepare(int size) {
    ASSERT_EQ(cudaMalloc(&out, size * sizeof(int)), cudaSuccess);
    clear_kernel<<<1, 32>>>(out);
  }

  void check(int i) const {
    int value = 0;
    cudaMemcpy(&value, out + i, sizeof value, cudaMemcpyDeviceToHost);
    ASSERT_EQ(value, 3 * i);
  }

  void triple(int blocks, int threads, int wrong) {
    prepare(blocks * threads);
    triple_kernel<<<blocks, threads>>>(out, wrong);
    check(wrong);
  }

  void TearDown() override {
    clear_kernel<<<1, 32>>>(out);
    cudaFree(out);
  }

  int* out = nullptr;
};

TEST_F(Wrong, InASmallGrid) { triple(8, 256, 4 * 256 + 7); }
TEST_F(Wrong, InALargeGrid) { triple(4096, 256, 3000 * 256 + 7); }
TEST_F(Wrong, InAHugeGrid) { triple(2'000'000, 32, 1'999'000 * 32 + 7); }

TEST_F(Wrong, InAGridStrideLoop) {
  constexpr int size = 16 * 128 * 10;
  constexpr int wrong = (3 * 16 + 9) * 128 + 70;
  prepare(size);
  stride_kernel<<<16, 128>>>(out, size, wrong);
  check(wrong);
}

TEST_F(Wrong, InAnInlinedFunction) {
  constexpr int wrong = (2 * 8 + 5) * 64 + 3 * 16 + 1;
  prepare(64 * 32);
  inlining_kernel<<<dim3(4, 4), dim3(16, 8)>>>(out, wrong);
  check(wrong);
}

TEST_F(Wrong, InAnAtomic) {
  prepare(512);
  cudaMemset(out, 0, 512 * sizeof(int));
  atomic_kernel<<<4, 128>>>(out, 300);
  check(300);
}

TEST_F(Wrong, AfterLongWork) {
  prepare(64 * 128);
  long_kernel<<<64, 128>>>(out, 60 * 128 + 99);
  check(60 * 128 + 99);
}

TEST_F(Wrong, InAGraph) {
  prepare(8 * 256);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  stride_kernel<<<2, 32, 0, stream>>>(out, 8 * 256, -1);
  inlining_kernel<<<8, 256, 0, stream>>>(out, 5 * 256 + 33);
  clear_kernel<<<1, 32, 0, stream>>>(out);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
  check(5 * 256 + 33);
}

}  // namespace
