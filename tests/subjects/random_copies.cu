// Seeded mixes of 3D batches of copies and graphs of copies, between every kind of memory. All of
// them are correct, so a device error is the profiler's doing. Each case prints what it has drawn.
#include <array>
#include <cstdlib>
#include <memory>
#include <random>
#include <vector>

#include "tests/subjects/newer_features.cuh"

#if CUDART_VERSION >= 13000
__global__ void increment_kernel(char* data) { *data += 1; }
__device__ int copied_symbol[16];

namespace {

enum class Kind { device, pinned, managed, pageable };
using Buffer = std::shared_ptr<char>;

Buffer allocate(Kind kind) {
  constexpr std::size_t bytes = 16 * mebibyte;
  char* data = nullptr;
  if (kind == Kind::pageable) return {static_cast<char*>(std::calloc(bytes, 1)), std::free};
  if (kind == Kind::pinned) {
    cudaMallocHost(&data, bytes);
    return {data, cudaFreeHost};
  }
  EXPECT_EQ(kind == Kind::managed ? cudaMallocManaged(&data, bytes) : cudaMalloc(&data, bytes),
            cudaSuccess);
  return {data, cudaFree};
}

class RandomCopies : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    const char* seed = std::getenv("SUBJECT_SEED");
    random_.seed((seed != nullptr ? std::stoul(seed) : 0) * 1000 + GetParam());
  }

  void copy_in_a_batch();
  void copy_in_a_graph();

 private:
  unsigned below(std::size_t limit) { return random_() % limit; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  Kind any_kind() {
    return one_of({Kind::device, Kind::device, Kind::pinned, Kind::managed, Kind::pageable});
  }

  cudaStream_t any_stream() {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, one_of({cudaStreamDefault, cudaStreamNonBlocking}));
    return stream;
  }

  void add_node(char* first, char* second, char* host, cudaStream_t stream);

  std::mt19937 random_;
};

void RandomCopies::copy_in_a_batch() {
  const Kind from_kind = any_kind();
  const Kind to_kind =
      from_kind == Kind::pageable ? one_of({Kind::device, Kind::device}) : any_kind();
  const Buffer from = allocate(from_kind);
  const Buffer to = allocate(to_kind);
  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<char>();
  ASSERT_EQ(cudaMalloc3DArray(&array, &format, {256, 64, 64}), cudaSuccess);

  std::vector<cudaMemcpy3DBatchOp> boxes(one_of({1, 2, 3, 8, 40}));
  const auto order = one_of({cudaMemcpySrcAccessOrderStream, cudaMemcpySrcAccessOrderDuringApiCall,
                             cudaMemcpySrcAccessOrderAny});
  const bool to_array = below(4) == 0;
  const unsigned flags = one_of({cudaMemcpyFlagDefault, cudaMemcpyFlagPreferOverlapWithCompute});
  const bool pitched = below(2) == 1;
  const auto extent = one_of<cudaExtent>(
      {{16, 8, 4}, {256, 16, 1}, {255, 7, 1}, {64, 1, 1}, {128, 32, 1}, {256, 64, 1}});
  std::printf("%zu boxes of %zux%zux%zu, kind %d to %d, order %d, array %d, flags %u, pitch %d\n",
              boxes.size(), extent.width, extent.height, extent.depth, static_cast<int>(from_kind),
              static_cast<int>(to_kind), order, to_array, flags, pitched);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    cudaMemcpy3DBatchOp& box = boxes[i];
    const std::size_t offset = i * mebibyte / 4;
    box.src.type = box.dst.type = cudaMemcpyOperandTypePointer;
    box.src.op.ptr = {from.get() + offset, pitched ? 512U : 0U, pitched ? 64U : 0U};
    box.dst.op.ptr = {to.get() + offset, pitched ? 256U : 0U, pitched ? 64U : 0U};
    if (to_array && extent.depth == 1) {
      box.dst.type = cudaMemcpyOperandTypeArray;
      box.dst.op.array = {array, {0, 0, i}};
    }
    box.extent = extent;
    box.srcAccessOrder = order;
    box.flags = flags;
  }
  cudaStream_t stream = any_stream();
  // The driver refuses some mixes, which leaves the device usable.
  std::puts(cudaGetErrorName(cudaMemcpy3DBatchAsync(boxes.size(), boxes.data(), 0, stream)));
  cudaGetLastError();
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  if (below(2) == 1) cudaStreamDestroy(stream);
  cudaFreeArray(array);
}

void RandomCopies::add_node(char* first, char* second, char* host, cudaStream_t stream) {
  const auto bytes = one_of<std::size_t>({4, 64, 1024, 4096, 65536, 4 * mebibyte});
  constexpr cudaMemcpyKind any = cudaMemcpyDefault;
  constexpr cudaMemcpyKind on_device = cudaMemcpyDeviceToDevice;
  const unsigned node = below(9);
  std::printf("node %u of %zu bytes\n", node, bytes);
  switch (node) {
    case 0:
      cudaMemsetAsync(first, 0, bytes, stream);
      break;
    case 1:
      cudaMemcpyAsync(first, host, bytes, any, stream);
      break;
    case 2:
      increment_kernel<<<1, 1, 0, stream>>>(first);
      break;
    case 5:
      cudaMemcpyAsync(host, second, bytes, any, stream);
      break;
    case 6:
      cudaMemcpy2DAsync(second, 512, first, 256, 100, 20, on_device, stream);
      break;
    case 7:
      cudaMemcpyToSymbolAsync(copied_symbol, first, 64, 0, on_device, stream);
      break;
    case 8:
      cudaMemcpy2DAsync(second, 512, host, 256, 100, 20, any, stream);
      break;
    default:
      cudaMemcpyAsync(second, first, bytes, on_device, stream);
  }
}

void RandomCopies::copy_in_a_graph() {
  const Kind host_kind = one_of({Kind::managed, Kind::pinned, Kind::pinned, Kind::pinned});
  const std::array buffers{allocate(Kind::device), allocate(Kind::device), allocate(host_kind)};
  std::printf("graph with host memory of kind %d\n", static_cast<int>(host_kind));
  cudaStream_t stream = any_stream();
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (unsigned left = 1 + below(5); left > 0; --left)
    add_node(buffers[0].get(), buffers[1].get(), buffers[2].get(), stream);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&executable, graph, 0), cudaSuccess);
  for (unsigned left = 1 + below(3); left > 0; --left)
    EXPECT_EQ(cudaGraphLaunch(executable, stream), cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}

TEST_P(RandomCopies, Succeed) { GetParam() % 3 == 0 ? copy_in_a_batch() : copy_in_a_graph(); }
INSTANTIATE_TEST_SUITE_P(Seeded, RandomCopies, testing::Range(0, 30));

}  // namespace
#endif
