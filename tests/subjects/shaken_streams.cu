// Missing waits that pass without GPUHARNESS_SHAKE=streams.
#include <vector>

#include "tests/subjects/hidden_bugs.cuh"
#include "tests/subjects/newer_features.cuh"

__global__ void produce(int* data) { *data = 0x01010101; }
__global__ void consume(const int* in, int* out) { *out = *in; }

namespace {

constexpr int ones = 0x01010101;

/// `write` stores `ones` in the first element on `producer`, and another stream reads it.
template <class Write>
void hand_over(bool bug, cudaStream_t producer, Write write) {
  const Buffer<int> data(1024);
  const Buffer<int> out;
  const Stream consumer;
  consume<<<1, 1, 0, consumer>>>(data.data, out.data);  // The first launch of a kernel is slow.
  cudaDeviceSynchronize();
  write(data.data);
  if (!bug) cudaStreamSynchronize(producer);
  let_device_finish();
  consume<<<1, 1, 0, consumer>>>(data.data, out.data);  // line of hand_over
  EXPECT_EQ(out.at(), ones);
}

// The stream is held before the memset, but it is the kernel that the consumer must not overtake.
TWINS(StreamsKernel) {
  const Stream producer;
  hand_over(bug, producer, [&](int* data) {
    cudaMemsetAsync(data + 1, 0, 4, producer);
    produce<<<1, 1, 0, producer>>>(data);  // line of StreamsKernel
  });
}

TWINS(StreamsMemset2D) {
  const Stream producer;
  hand_over(bug, producer, [&](int* data) { cudaMemset2DAsync(data, 512, 1, 64, 4, producer); });
}

TWINS(StreamsMemset16) {
  const Stream producer;
  hand_over(bug, producer, [&](int* data) {
    DRIVER(cuMemsetD16Async, reinterpret_cast<CUdeviceptr>(data), 0x0101, 2, producer);
  });
}

TWINS(StreamsLegacyMemset) {
  hand_over(bug, nullptr, [](int* data) { cudaMemset(data, 1, 4); });
}

TWINS(StreamsLegacyUpload) {
  hand_over(bug, nullptr, [](int* data) {
    std::vector<int> host(1024, ones);
    cudaMemcpy(data, host.data(), 4096, cudaMemcpyHostToDevice);  // line of StreamsLegacyUpload
    host[0] = 0;
  });
}

TWINS(StreamsLegacyCopy) {
  const Buffer<int> source;
  produce<<<1, 1>>>(source.data);
  hand_over(bug, nullptr,
            [&](int* data) { cudaMemcpy(data, source.data, 4, cudaMemcpyDeviceToDevice); });
}

#if CUDART_VERSION >= 13000
TWINS(StreamsBatch) {
  const Buffer<int> source;
  const Stream producer;
  produce<<<1, 1>>>(source.data);
  hand_over(bug, producer, [&](void* to) {
    const void* from = source.data;
    const std::size_t bytes = 4;
    cudaMemcpyAttributes attributes{cudaMemcpySrcAccessOrderStream};
    std::size_t first = 0;
    cudaMemcpyBatchAsync(&to, &from, &bytes, 1, &attributes, &first, 1, producer);
  });
}
#endif

TWINS(StreamsHostReads) {
  const Stream stream;
  const Stream other;
  int* result = nullptr;
  cudaMallocHost(&result, sizeof(int));
  produce<<<1, 1, 0, stream>>>(result);
  cudaDeviceSynchronize();
  *result = 0;
  produce<<<1, 1, 0, stream>>>(result);  // line of StreamsHostReads
  cudaStreamSynchronize(bug ? other : stream);
  let_device_finish();
  EXPECT_EQ(*static_cast<volatile int*>(result), ones);
  cudaFreeHost(result);
}

}  // namespace
