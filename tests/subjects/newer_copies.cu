// Copies in batches and in graphs.
#include <vector>

#include "tests/subjects/newer_features.cuh"

#if CUDART_VERSION >= 13000
namespace {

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

TEST(Batch, CopiesBoxes) {
  std::vector<cudaMemcpy3DBatchOp> boxes(5);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    boxes[i].src.type = boxes[i].dst.type = cudaMemcpyOperandTypePointer;
    boxes[i].src.op.ptr.ptr = scratch() + 2 * i * 1024;
    boxes[i].dst.op.ptr.ptr = scratch() + (2 * i + 1) * 1024;
    boxes[i].extent = {16, 8, 4};
    boxes[i].srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  }
  cudaStream_t stream = new_stream();
  EXPECT_EQ(cudaMemcpy3DBatchAsync(boxes.size(), boxes.data(), 0, stream), cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
}

TEST(Graph, CopiesInEachDirection) {
  int* host = nullptr;
  cudaMallocHost(&host, 2 * sizeof *host);
  host[0] = 5;
  int* device = scratch();
  cudaStream_t stream = new_stream();
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(device, host, sizeof *host, cudaMemcpyHostToDevice, stream);
  cudaMemcpyAsync(device + 1, device, sizeof *host, cudaMemcpyDeviceToDevice, stream);
  cudaMemcpyAsync(host + 1, device + 1, sizeof *host, cudaMemcpyDeviceToHost, stream);
  run_captured_graph(stream);
  EXPECT_EQ(host[1], 5);
  cudaFreeHost(host);
}

}  // namespace
#endif
