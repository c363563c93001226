// Two kernels that call one device function. With -G or -rdc, that function has code of its own.
#include "tests/subjects/hidden_bugs.cuh"
#include "tests/subjects/newer_features.cuh"

void launch_from_library(int* out, cudaStream_t stream = nullptr);

__device__ __attribute__((noinline)) void add_to(int* out, int amount) {
  if (out[threadIdx.x] < 0) {
    printf("add_to has found %d\n", out[threadIdx.x]);  // line of add_to's branch
  }
  out[threadIdx.x] += amount;  // line of add_to's end
}

__global__ void add_once(int* out, int amount) { add_to(out, amount); }

__global__ void add_twice(int* out, int amount) {
  add_to(out, amount);
  add_to(out, 2 * amount);
}

namespace {

void add_three_times(int* out, cudaStream_t stream = nullptr) {
  add_once<<<1, 32, 0, stream>>>(out, 1);
  add_twice<<<1, 32, 0, stream>>>(out, 1);
}

TEST(Calls, Directly) {
  const Buffer<int> out(32);
  add_three_times(out.data);
  EXPECT_EQ(out.at(31), 4);
}

// The library is an ordinary optimised build, and its graph outlives the patching of the others.
TEST(Calls, AfterALibrary) {
  const Buffer<int> out(32);
  const Stream stream;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  launch_from_library(out.data, stream);
  cudaGraphExec_t runnable = instantiate_captured_graph(stream);
  cudaGraphLaunch(runnable, stream);
  add_three_times(out.data, stream);
  EXPECT_EQ(out.at(0), 7 + 4);
  cudaGraphLaunch(runnable, stream);
  EXPECT_EQ(out.at(0), 7);
  cudaGraphExecDestroy(runnable);
}

TEST(Calls, InAGraph) {
  const Buffer<int> out(32);
  const Stream stream;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  add_three_times(out.data, stream);
  run_captured_graph(stream);
  EXPECT_EQ(out.at(31), 4);
}

TEST(Capture, BesideALaunch) {
  const Buffer<int> out(33);
  const Stream captured;
  const Stream beside;
  add_once<<<1, 32, 0, captured>>>(out.data, 1);
  cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal);
  launch_from_library(out.data + 32, beside);
  add_twice<<<1, 32, 0, captured>>>(out.data, 1);
  run_captured_graph(captured);
  EXPECT_EQ(out.at(31), 4);
  EXPECT_EQ(out.at(32), 7);
}

class Prepared : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    cudaMalloc(&out, 32 * sizeof(int));
    cudaMemset(out, 0, 32 * sizeof(int));
    const Stream stream;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    add_three_times(out, stream);
    runnable = instantiate_captured_graph(stream);
    EXPECT_EQ(cudaGraphUpload(runnable, stream), cudaSuccess);
  }

  static inline int* out = nullptr;
  static inline cudaGraphExec_t runnable = nullptr;
};

TEST_F(Prepared, Graph) {
  int last = 0;
  cudaGraphLaunch(runnable, nullptr);
  cudaMemcpy(&last, out + 31, sizeof last, cudaMemcpyDeviceToHost);
  EXPECT_EQ(last, 4);
}

}  // namespace
