// Planted waste, each with a twin that has none, and code that no case runs.
#include <gpuharness/matchers.hpp>

#include "tests/subjects/hidden_bugs.cuh"
#include "tests/subjects/newer_features.cuh"

void launch_from_library(int* out, cudaStream_t stream = nullptr);

constexpr int elements = 1 << 22;
constexpr int block = 256;

__device__ __forceinline__ int thread_index() {
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

__device__ __forceinline__ float element_at(const float* in, int index) {
  return in[index % elements];  // line of element_at
}

__global__ void gather(const float* in, float* out, int stride) {
  const int i = thread_index();
  const float value = element_at(in, i * stride);  // line of gather's read
  out[i] = value + 1;
}

__global__ void sum_columns(float* out, int pitch) {
  __shared__ float tile[32 * 33];
  for (int i = static_cast<int>(threadIdx.x); i < 32 * 33; i += block) tile[i] = 1;
  __syncthreads();
  const int row = static_cast<int>(threadIdx.x % 32) * pitch;
  float sum = 0;
  for (int column = 0; column < 32; ++column) {
    sum += static_cast<volatile float*>(tile)[row + column];  // line of sum_columns
  }
  out[thread_index()] = sum;
}

__global__ void two_paths(float* out, int group) {
  const int i = thread_index();
  float x = out[i];
  if (i / group % 2 == 0) {  // line of two_paths
    for (int step = 0; step < 100; ++step) x = x * 1.5F + 1;
  } else {
    for (int step = 0; step < 100; ++step) x = fmaxf(x - 2, -x);
  }
  out[i] = x;
}

template <class T>
__global__ void clamp_negative(T* data, int* clamped) {
  const int i = thread_index();
  if (data[i] < 0) {        // line of clamp_negative's test
    atomicAdd(clamped, 1);  // line of clamp_negative's branch
  }
  data[i] += 1;  // line of clamp_negative's end
}
template __global__ void clamp_negative(double*, int*);

__global__ void never_launched(int* out) {
  out[thread_index()] = 3;  // line of never_launched
}

__global__ void only_in_graph(int* out) { *out += 1; }

__global__ void large_tile(float* out) {
  __shared__ float tile[10'000];
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[block + thread_index()] = tile[block - 1 - threadIdx.x];
}

namespace {

TWINS(Strided) {
  const Buffer<float> in(elements);
  const Buffer<float> out(elements);
  gather<<<elements / block, block>>>(in.data, out.data, bug ? 9 : 1);
  EXPECT_EQ(out.at(5), 1);
}

TWINS(Banks) {
  const Buffer<float> out(elements / 8);
  sum_columns<<<elements / 8 / block, block>>>(out.data, bug ? 32 : 33);
  EXPECT_EQ(out.at(5), 32);
}

TWINS(Diverges) {
  const Buffer<float> out(elements);
  two_paths<<<elements / block, block>>>(out.data, bug ? 1 : 32);
  EXPECT_GT(out.at(0), 1);
}

TWINS(Untested) {
  const Buffer<int> data(block);
  const Buffer<int> clamped;
  if (!bug) cudaMemset(data.data, 0xff, sizeof(int));
  clamp_negative<<<1, block>>>(data.data, clamped.data);
  EXPECT_EQ(clamped.at(), bug ? 0 : 1);
}

TEST(Other, LimitedBySharedMemory) {
  const Buffer<float> out(elements + block);
  large_tile<<<elements / block, block>>>(out.data);
  EXPECT_EQ(out.at(block), 0);
}

TEST(Other, Library) {
  const Buffer<int> out;
  launch_from_library(out.data);
  EXPECT_EQ(out.at(), 7);
}

TEST(Other, Graph) {
  const Buffer<int> out;
  const Stream stream;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  only_in_graph<<<1, 1, 0, stream>>>(out.data);
  cudaGraphExec_t runnable = instantiate_captured_graph(stream);
  for (int i = 0; i < 5; ++i) cudaGraphLaunch(runnable, stream);
  EXPECT_EQ(out.at(), 5);
  cudaGraphExecDestroy(runnable);
}

TEST(ForTheDevice, Graph) {
  const Buffer<int> out;
  const Stream stream;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  only_in_graph<<<1, 1, 0, stream>>>(out.data);
  cudaGraphExec_t runnable =
      instantiate_captured_graph(stream, cudaGraphInstantiateFlagDeviceLaunch);
  cudaGraphLaunch(runnable, stream);
  EXPECT_EQ(out.at(), 1);
}

TEST(Other, KernelsOfOneModule) {
  run_Strided(true);
  run_Banks(true);
  run_Diverges(true);
}

TEST(Other, UnloadsItsCode) {
  const char* ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.entry unloaded() { ret; }";
  cudaFree(nullptr);
  for (int round = 0; round < 3; ++round) {
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    DRIVER(cuModuleLoadData, &module, ptx);
    DRIVER(cuModuleGetFunction, &kernel, module, "unloaded");
    DRIVER(cuLaunchKernel, kernel, 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr);
    DRIVER(cuModuleUnload, module);
  }
}

TEST(Other, Matcher) {
  const Buffer<int> out;
  EXPECT_THAT(gpuharness::capture([&] { launch_from_library(out.data); }), gpuharness::Launches(1));
}

TEST(Other, ResetsItsDevice) {
  for (int round = 0; round < 2; ++round) {
    {
      const Buffer<int> out;
      launch_from_library(out.data);
      EXPECT_EQ(out.at(), 7);
    }
    cudaDeviceReset();
  }
}

class WithSetUp : public testing::Test {
 protected:
  static void SetUpTestSuite() { run_Strided(false); }
};

TEST_F(WithSetUp, Library) {
  const Buffer<int> out;
  for (int round = 0; round < 3; ++round) launch_from_library(out.data);
  EXPECT_EQ(out.at(), 7);
}

}  // namespace
