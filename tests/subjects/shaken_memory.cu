// Reads of unwritten and of freed memory that pass without GPUHARNESS_SHAKE=memory.
#include "tests/subjects/hidden_bugs.cuh"
#include "tests/subjects/newer_features.cuh"

__global__ void copy_one(const int* in, int* out) { *out = *in; }

__global__ void sum_in_shared(int* out, bool clears) {
  __shared__ int sum;
  if (clears && threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, 1);
  __syncthreads();
  *out = sum;
}

__global__ void clear_shared() {
  extern __shared__ volatile int words[];
  for (unsigned i = threadIdx.x; i < (48 << 10) / sizeof(int); i += blockDim.x) words[i] = 0;
}

namespace {

TWINS(MemoryShared) {
  const Buffer<int> out;
  clear_shared<<<2048, 256, 48 << 10>>>();
  sum_in_shared<<<1, 32>>>(out.data, !bug);  // line of MemoryShared
  EXPECT_EQ(out.at(), 32);
}

TWINS(MemoryNew) {
  const Buffer<int> out;
  int* data = nullptr;
  cudaMalloc(&data, 3 << 20);  // line of MemoryNew
  if (!bug) cudaMemset(data, 0, 4);
  copy_one<<<1, 1>>>(data, out.data);
  EXPECT_EQ(out.at(), 0);
  cudaFree(data);
}

TWINS(MemoryFreed) {
  const Buffer<int> out;
  int* data = nullptr;
  cudaMalloc(&data, 64);
  cudaMemset(data, 0, 64);
  if (bug) cudaFree(data);  // line of MemoryFreed
  copy_one<<<1, 1>>>(data, out.data);
  EXPECT_EQ(out.at(), 0);
  if (!bug) cudaFree(data);
}

TWINS(MemoryMapped) {
  const Buffer<int> out;
  constexpr std::size_t page = 2 * mebibyte;
  CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED};
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle memory = 0;
  CUdeviceptr views = 0;
  DRIVER(cuMemCreate, &memory, page, &properties, 0);
  DRIVER(cuMemAddressReserve, &views, 2 * page, 0, 0, 0);
  DRIVER(cuMemMap, views, page, 0, memory, 0);
  DRIVER(cuMemSetAccess, views, page, &access, 1);
  auto* data = reinterpret_cast<int*>(views);  // NOLINT(performance-no-int-to-ptr)
  if (!bug) cudaMemset(data, 0, 4);
  cudaDeviceSynchronize();
  // A second view of the same memory must not be poisoned again.
  DRIVER(cuMemMap, views + page, page, 0, memory, 0);
  DRIVER(cuMemSetAccess, views, 2 * page, &access, 1);
  copy_one<<<1, 1>>>(data + page / sizeof(int), out.data);
  EXPECT_EQ(out.at(), 0);
  DRIVER(cuMemUnmap, views, 2 * page);
  DRIVER(cuMemRelease, memory);
}

TWINS(MemoryOfGraph) {
  const Buffer<int> out;
  const Stream stream;
  int* data = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&data, 4096, stream);
  if (!bug) cudaMemsetAsync(data, 0, 4096, stream);
  copy_one<<<1, 1, 0, stream>>>(data + 1023, out.data);
  cudaFreeAsync(data, stream);
  run_captured_graph(stream);
  EXPECT_EQ(out.at(), 0);
}

}  // namespace
