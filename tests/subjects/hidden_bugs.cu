// Bugs that a green run hides. Each suite has the planted bug and its correct twin, Good.
// Built with host debug information; the tests find lines by their comments.
#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <gpuharness/matchers.hpp>
#include <thread>
#include <vector>

#include "tests/subjects/hidden_bugs.cuh"
#include "tests/subjects/spin.cuh"

__global__ void set_kernel(int* data, int value) { *data = value; }
__global__ void add_kernel(const int* in, int* out, int more) { *out = *in + more; }
__global__ void busy_kernel(std::uint64_t ns) { spin_for(ns); }
__global__ void link_kernel(int** slot, int* target) { *slot = target; }

__global__ void table_kernel(int* data) {
  int table[64] = {};
  for (int i = 0; i <= data[1]; ++i) table[data[i] & 63] += i + 1;
  data[0] = table[data[2] & 63];
}

template <class T>
__global__ void divide_kernel(const T* in, T* out, T offset) {
  out[threadIdx.x] = in[threadIdx.x] / (static_cast<T>(threadIdx.x) - offset);
}

__global__ void opaque_kernel(void* data) { *static_cast<float*>(data) = 2; }

namespace {

using namespace gpuharness;
using testing::AllOf;
using testing::AtMost;
using testing::Le;

TEST(Earlier, Passes) { EXPECT_EQ(Buffer<int>().at(), 0); }

TWINS(RuleLeak) {
  static void* workspace = nullptr;
  if (workspace == nullptr) cudaMalloc(&workspace, 1 << 20);
  void* memory = nullptr;
  cudaMalloc(&memory, 12345);  // line of leak
  if (!bug) cudaFree(memory);
}

TEST(RuleLeak, GoodPool) {
  static struct Arena {
    ~Arena() {
      for (void* block : blocks) cudaFree(block);
    }
    std::vector<void*> blocks;
  }* const arena = (cudaFree(nullptr), new Arena);
  static const std::unique_ptr<Arena> owner(arena);
  cudaMalloc(&arena->blocks.emplace_back(), 4096);
  void* pooled = nullptr;
  cudaMallocAsync(&pooled, 1 << 20, nullptr);
  cudaFreeAsync(pooled, nullptr);
}

TWINS(RuleWorkStillRunning) {
  busy_kernel<<<256, 1>>>(20'000'000);  // line of work-still-running
  if (!bug) cudaDeviceSynchronize();
}

TWINS(RuleUnhandledError) {
  busy_kernel<<<1, 4096>>>(0);  // line of unhandled-error
  if (!bug) cudaGetLastError();
}

TWINS(RulePageableAsyncCopy) {
  constexpr std::size_t size = 64 << 20;
  const Buffer<char> device(size, false);
  std::vector<char> pageable(size);
  char* pinned = nullptr;
  cudaMallocHost(&pinned, size);
  const char* from = bug ? pageable.data() : pinned;
  cudaMemcpyAsync(device.data, from, size, cudaMemcpyDefault);  // line of pageable-async-copy
  cudaDeviceSynchronize();
  cudaFreeHost(pinned);
}

TWINS(RuleDefaultStream) {
  const Stream other;
  cudaStream_t blocking = nullptr;
  cudaStreamCreate(&blocking);
  busy_kernel<<<256, 1, 0, blocking>>>(50'000'000);
  busy_kernel<<<256, 1, 0, bug ? nullptr : other.handle>>>(50'000'000);  // line of default-stream
  cudaDeviceSynchronize();
}

TWINS(RuleAllocationInLoop) {
  int* data = nullptr;
  for (int i = 0; i < 20; ++i) {
    if (bug || i == 0) cudaMalloc(&data, 4);  // line of allocation-in-loop
    set_kernel<<<1, 1>>>(data, i);
    if (bug || i == 19) cudaFree(data);
  }
}

TWINS(RuleSyncInLoop) {
  for (int i = 0; i < 20; ++i) {
    busy_kernel<<<1, 1>>>(0);
    if (bug || i == 19) cudaDeviceSynchronize();  // line of sync-in-loop
  }
}

TWINS(RuleTinyCopies) {
  const Buffer<int> device(2000);
  const std::vector<int> host(2000);
  const int count = bug ? 1 : 2000;
  for (int i = 0; i < 2000; i += count) {
    cudaMemcpy(device.data + i, &host[i], 4 * count, cudaMemcpyDefault);  // line of tiny-copies
  }
}

/// The twin pauses too, but between two steps of the test.
TWINS(RuleIdleGap) {
  busy_kernel<<<256, 1>>>(5'000'000);
  if (!bug) cudaDeviceSynchronize();
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  busy_kernel<<<256, 1>>>(5'000'000);  // line of idle-gap
  cudaDeviceSynchronize();
}

TWINS(RuleLocalMemory) {
  const Buffer<int> device(1 << 16);
  set_kernel<<<1, 1>>>(device.data + 1, 60'000);
  if (bug) table_kernel<<<1, 1>>>(device.data);  // line of local-memory
  cudaDeviceSynchronize();
}

TWINS(RuleSmallGrid) {
  busy_kernel<<<bug ? 2 : 1024, 32>>>(2'000'000);  // line of small-grid
  cudaDeviceSynchronize();
}

/// One launch on `stream`, and whatever `extra` does.
Captured region(const Stream& stream, const std::function<void(int*)>& extra) {
  const Buffer<int> device;
  return capture([&] {
    set_kernel<<<1, 1, 0, stream>>>(device.data, 1);
    extra(device.data);
  });
}

void allocate_twice(bool at_once) {
  void* first = nullptr;
  void* second = nullptr;
  cudaMalloc(&first, 1000);  // line of MatchPeakMemory
  if (!at_once) cudaFree(first);
  cudaMalloc(&second, 1000);
  cudaFree(second);
  if (at_once) cudaFree(first);
}

TWINS(MatchLaunches) {
  const Stream stream;
  const auto more = [&](int* data) {
    add_kernel<<<1, 1, 0, stream>>>(data, data, 1);
    if (bug) add_kernel<<<1, 1, 0, stream>>>(data, data, 1);  // line of MatchLaunches
  };
  EXPECT_THAT(region(stream, more),
              AllOf(Launches("add", AtMost(1)), Launches("set"), Launches(2)));
}

TWINS(MatchNoSync) {
  const Stream stream;
  const auto more = [&](int*) {
    if (bug) cudaStreamSynchronize(stream);  // line of MatchNoSync
  };
  EXPECT_THAT(region(stream, more), NoSync());
}

TWINS(MatchHiddenSync) {
  int host = 0;
  const auto more = [&](int* data) {
    if (bug) cudaMemcpy(&host, data, 4, cudaMemcpyDefault);  // line of MatchHiddenSync
    cudaMemcpy(data + 1, data + 2, 4, cudaMemcpyDefault);
  };
  EXPECT_THAT(region({}, more), NoSync());
}

TWINS(MatchCopies) {
  int host = 0;
  const auto more = [&](int* data) {
    cudaMemcpy(data + 1, &host, 4, cudaMemcpyDefault);
    if (bug) cudaMemcpy(&host, data, 4, cudaMemcpyDefault);  // line of MatchCopies
  };
  EXPECT_THAT(region({}, more),
              AllOf(Copies(Direction::host_to_device, 1), Copies(Direction::device_to_host, 0)));
}

TWINS(MatchCopiedBytes) {
  std::array<int, 16> host{};
  const auto more = [&](int* data) {
    cudaMemcpy(host.data(), data, bug ? 64 : 4, cudaMemcpyDefault);  // line of MatchCopiedBytes
  };
  EXPECT_THAT(region({}, more), CopiedBytes(Direction::device_to_host, Le(4U)));
}

TWINS(MatchNoAllocation) {
  const Stream stream;
  const auto more = [&](int* data) {
    if (bug) cudaMallocAsync(&data, 4, stream);  // line of MatchNoAllocation
    if (bug) cudaFreeAsync(data, stream);
  };
  EXPECT_THAT(region(stream, more), AllOf(NoAllocation(), NoCopy()));
}

TWINS(MatchPeakMemory) {
  EXPECT_THAT(capture([&] { allocate_twice(bug); }), AllOf(PeakMemory(Le(1000U)), Allocations(2)));
}

TWINS(MatchOnlyOnStream) {
  const Stream stream;
  const auto more = [&](int* data) {
    cudaMemsetAsync(data + 1, 0, 4, bug ? nullptr : stream.handle);  // line of MatchOnlyOnStream
  };
  EXPECT_THAT(region(stream, more), OnlyOnStream(stream));
}

TWINS(ShakeKernels) {
  const Buffer<int> in;
  const Buffer<int> out;
  const Stream producer;
  const Stream consumer;
  set_kernel<<<1, 1, 0, producer>>>(in.data, 41);
  if (!bug) consumer.wait_for(producer);
  let_device_finish();
  add_kernel<<<1, 1, 0, consumer>>>(in.data, out.data, 1);
  EXPECT_EQ(out.at(), 42);
}

TWINS(ShakeCopies) {
  const Buffer<int> in;
  const Buffer<int> out;
  const Stream producer;
  const Stream consumer;
  int* pinned = nullptr;
  cudaMallocHost(&pinned, 4);
  *pinned = 41;
  cudaMemcpyAsync(in.data, pinned, 4, cudaMemcpyDefault, producer);
  if (!bug) consumer.wait_for(producer);
  let_device_finish();
  add_kernel<<<1, 1, 0, consumer>>>(in.data, out.data, 1);
  EXPECT_EQ(out.at(), 42);
  cudaFreeHost(pinned);
}

TWINS(ShakeMemory) {
  const Buffer<int> sum(16, !bug);
  add_kernel<<<1, 1>>>(sum.data, sum.data, 1);
  EXPECT_EQ(sum.at(), 1);
}

TWINS(ShakePool) {
  const Buffer<int> out;
  const Stream stream;
  int* pooled = nullptr;
  cudaMallocAsync(&pooled, 4, stream);
  if (!bug) cudaMemsetAsync(pooled, 0, 4, stream);
  add_kernel<<<1, 1, 0, stream>>>(pooled, out.data, 1);
  cudaFreeAsync(pooled, stream);
  EXPECT_EQ(out.at(), 1);
}

TEST(ShakeGraph, Good) {
  const Buffer<int> out;
  const Stream stream;
  int* pooled = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  std::size_t nodes = 0;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&pooled, 4, stream);
  cudaMemsetAsync(pooled, 0, 4, stream);
  add_kernel<<<1, 1, 0, stream>>>(pooled, out.data, 1);
  cudaFreeAsync(pooled, stream);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  cudaGraphGetNodes(graph, nullptr, &nodes);
  EXPECT_EQ(nodes, 4U);
  cudaGraphInstantiate(&replay, graph, 0);
  cudaGraphLaunch(replay, stream);
  EXPECT_EQ(out.at(), 1);
}

TWINS(FirstNan) {
  const Buffer<int> flags;
  const Buffer<float> opaque;
  const Buffer<double> a(32);
  const Buffer<double> b(1 << 18);
  set_kernel<<<1, 1>>>(flags.data, -1);  // A NaN, if it were a float.
  opaque_kernel<<<1, 1>>>(opaque.data);
  divide_kernel<<<1, 32>>>(a.data, b.data, bug ? 7.0 : 0.5);
  divide_kernel<<<1, 32>>>(b.data, a.data, 0.5);
  EXPECT_FALSE(std::isnan(a.at(7)));
}

/// Fails every other time that it runs in this folder.
TEST(FirstDivergence, Flaky) {
  const bool bug = std::remove("good-next") != 0 && std::ofstream("good-next").good();
  const Buffer<int> a;
  const Buffer<int> b;
  const Buffer<int*> link;
  link_kernel<<<1, 1>>>(link.data, a.data);  // An address, which differs in every process.
  set_kernel<<<1, 1>>>(a.data, 1);
  add_kernel<<<1, 1>>>(a.data, b.data, bug ? 2 : 1);
  add_kernel<<<1, 1>>>(b.data, a.data, 1);
  EXPECT_EQ(a.at(), 3);
}

}  // namespace
