// Bugs inside memory pools: one with gpuharness's hook, and one that is described to NVTX.
#include <array>
#include <block_pool.hpp>
#include <cstdlib>

#include "tests/subjects/hidden_bugs.cuh"

#if __has_include(<nvtx3/nvToolsExtMem.h>)
#include <nvtx3/nvToolsExtMem.h>
#endif

__global__ void store_in_pool(int* data, int index, int value) {
  data[index] = value;  // line of store_in_pool
}

namespace {

TWINS(HookedPool) {
  samplestats::BlockPool pool(1 << 20, 8);
  void* data = pool.allocate(40);
  store_in_pool<<<1, 1>>>(static_cast<int*>(data), bug ? 10 : 9, 1);
  pool.free(data);
}

TEST(PoolSwitches, Print) {
  for (const char* name :
       {"PYTORCH_NO_CUDA_MEMORY_CACHING", "GTEST_CUDF_RMM_MODE", "XLA_PYTHON_CLIENT_ALLOCATOR"}) {
    const char* value = std::getenv(name);
    std::printf("%s=%s\n", name, value != nullptr ? value : "");
  }
  SUCCEED();
}

#ifdef NVTX_EXT_COMPATID_MEM
/// Gives out the first free one of its blocks of 1 KiB.
class AnnotatedPool {
 public:
  static AnnotatedPool& get() {
    static AnnotatedPool pool;
    return pool;
  }

  int* allocate(std::size_t bytes) {
    std::size_t index = 0;
    while (is_taken_.at(index)) ++index;
    is_taken_.at(index) = true;
    const nvtxMemVirtualRangeDesc_t range{bytes, slab_ + index * 256};
    const nvtxMemRegionsRegisterBatch_t batch{
        NVTX_EXT_COMPATID_MEM, sizeof batch, NVTX_MEM_TYPE_VIRTUAL_ADDRESS, heap_, 1,
        sizeof range,          &range};
    nvtxMemRegionsRegister(nullptr, &batch);
    return slab_ + index * 256;
  }

  void free(int* buffer) {
    const nvtxMemRegionRef_t region{buffer};
    const nvtxMemRegionsUnregisterBatch_t batch{
        NVTX_EXT_COMPATID_MEM, sizeof batch, NVTX_MEM_REGION_REF_TYPE_POINTER, 1,
        sizeof region,         &region};
    nvtxMemRegionsUnregister(nullptr, &batch);
    is_taken_.at((buffer - slab_) / 256) = false;
  }

 private:
  AnnotatedPool() {
    cudaMalloc(&slab_, 1 << 20);
    const nvtxMemVirtualRangeDesc_t range{1 << 20, slab_};
    const nvtxMemHeapDesc_t heap{
        NVTX_EXT_COMPATID_MEM,         sizeof heap,  0,     NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR,
        NVTX_MEM_TYPE_VIRTUAL_ADDRESS, sizeof range, &range};
    heap_ = nvtxMemHeapRegister(nullptr, &heap);
  }

  int* slab_ = nullptr;
  nvtxMemHeapHandle_t heap_ = nullptr;
  std::array<bool, 1024> is_taken_{};
};

TWINS(AnnotatedOverrun) {
  int* data = AnnotatedPool::get().allocate(40);
  store_in_pool<<<1, 1>>>(data, bug ? 10 : 9, 1);
  AnnotatedPool::get().free(data);
}

TWINS(AnnotatedFreed) {
  int* data = AnnotatedPool::get().allocate(40);
  if (bug) AnnotatedPool::get().free(data);
  store_in_pool<<<1, 1>>>(data, 5, 1);
  if (!bug) AnnotatedPool::get().free(data);
}

TWINS(AnnotatedStale) {
  int* data = AnnotatedPool::get().allocate(40);
  store_in_pool<<<1, 1>>>(data, 0, 3);
  AnnotatedPool::get().free(data);
  data = AnnotatedPool::get().allocate(40);
  if (!bug) store_in_pool<<<1, 1>>>(data, 0, 3);
  int value = 0;
  cudaMemcpy(&value, data, sizeof value, cudaMemcpyDeviceToHost);
  EXPECT_EQ(value, 3);
  AnnotatedPool::get().free(data);
}

TWINS(AnnotatedLeak) {
  int* data = AnnotatedPool::get().allocate(123);
  if (!bug) AnnotatedPool::get().free(data);
  EXPECT_NE(data, nullptr);
}
#endif

}  // namespace
