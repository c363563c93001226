// A memory pool with the hook that lets gpuharness see each of its buffers.
#pragma once

#include <cuda_runtime.h>

#include <gpuharness/pools.hpp>
#include <new>
#include <vector>

namespace samplestats {

/// Hands out device buffers of one size, from one allocation.
class BlockPool {
 public:
  BlockPool(std::size_t block_bytes, std::size_t blocks) : block_bytes_(block_bytes) {
    if (gpuharness::bypass_pools()) return;
    slab_ = from_cuda(block_bytes * blocks);
    for (std::size_t i = blocks; i > 0; --i) unused_.push_back(slab_ + (i - 1) * block_bytes);
  }
  BlockPool(const BlockPool&) = delete;
  BlockPool& operator=(const BlockPool&) = delete;
  ~BlockPool() { cudaFree(slab_); }

  /// `bytes` must not exceed the size of a block.
  void* allocate(std::size_t bytes) {
    if (bytes > block_bytes_) throw std::bad_alloc();
    if (gpuharness::bypass_pools()) return from_cuda(bytes);
    if (unused_.empty()) throw std::bad_alloc();
    void* block = unused_.back();
    unused_.pop_back();
    return block;
  }

  void free(void* block) {
    if (gpuharness::bypass_pools()) {
      cudaFree(block);
    } else {
      unused_.push_back(block);
    }
  }

 private:
  static char* from_cuda(std::size_t bytes) {
    void* memory = nullptr;
    if (cudaMalloc(&memory, bytes) != cudaSuccess) throw std::bad_alloc();
    return static_cast<char*>(memory);
  }

  std::size_t block_bytes_;
  char* slab_ = nullptr;
  std::vector<void*> unused_;
};

}  // namespace samplestats
