// Memory that CUPTI's own records miss, count twice or give the wrong size.
#include "tests/subjects/newer_features.cuh"

__managed__ int managed_table[mebibyte / sizeof(int)];

namespace {

/// The parameter says whether the memory is left allocated.
class Memory : public testing::TestWithParam<bool> {
 protected:
  static void SetUpTestSuite() { scratch(); }
};
INSTANTIATE_TEST_SUITE_P(Of, Memory, testing::Bool(),
                         [](const auto& info) { return info.param ? "Leaks" : "Frees"; });

TEST_P(Memory, Physical) {
  constexpr std::size_t bytes = 2 * mebibyte;
  CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED};
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle handle = 0;
  CUdeviceptr range = 0;
  DRIVER(cuMemCreate, &handle, bytes, &properties, 0);
  DRIVER(cuMemAddressReserve, &range, 2 * bytes, 0, 0, 0);
  for (const auto address : {range, range + bytes}) DRIVER(cuMemMap, address, bytes, 0, handle, 0);
  DRIVER(cuMemSetAccess, range, 2 * bytes, &access, 1);
  if (!GetParam()) DRIVER(cuMemRelease, handle);
  DRIVER(cuMemUnmap, range, 2 * bytes);
  DRIVER(cuMemAddressFree, range, 2 * bytes);
}

TEST_P(Memory, Graph) {
  cudaStream_t stream = new_stream();
  int* temporary = nullptr;
  int* result = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&temporary, 3 * mebibyte, stream);
  cudaMallocAsync(&result, mebibyte, stream);
  store_later(temporary, stream);
  cudaFreeAsync(temporary, stream);
  run_captured_graph(stream);
  if (!GetParam()) cudaFree(result);
}

TEST_P(Memory, Array) {
  const auto format = cudaCreateChannelDesc<float>();
  for (int round = 0; round < 4; ++round) {
    cudaArray_t array = nullptr;
    EXPECT_EQ(cudaMallocArray(&array, &format, 1024, 768), cudaSuccess);
    if (!GetParam() || round < 3) cudaFreeArray(array);
  }
}

TEST_P(Memory, LayeredArray) {
  const auto format = cudaCreateChannelDesc<float>();
  cudaArray_t array = nullptr;
  EXPECT_EQ(cudaMalloc3DArray(&array, &format, {512, 512, 5}, cudaArrayLayered), cudaSuccess);
  if (!GetParam()) cudaFreeArray(array);
}

TEST_P(Memory, BesideAnotherContext) {
  void* first = nullptr;
  void* second = nullptr;
  cudaMalloc(&first, 2 * mebibyte);
  CUcontext other = new_context();
  DRIVER(cuCtxDestroy, other);
  cudaMalloc(&second, 4 * mebibyte);
  cudaFree(second);
  if (!GetParam()) cudaFree(first);
}

TEST(Reset, FreesAllButStreamOrderedMemory) {
  void* plain = nullptr;
  void* stream_ordered = nullptr;
  cudaMalloc(&plain, mebibyte);
  cudaMallocAsync(&stream_ordered, 2 * mebibyte, nullptr);
  cudaDeviceSynchronize();
  cudaDeviceReset();
}

TEST(Variable, IsManaged) {
  void* table = nullptr;
  ASSERT_EQ(cudaGetSymbolAddress(&table, managed_table), cudaSuccess);
  store_later(static_cast<int*>(table), nullptr);
  cudaDeviceSynchronize();
  EXPECT_EQ(managed_table[0], 7);
}

}  // namespace
