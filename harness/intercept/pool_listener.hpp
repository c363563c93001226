#pragma once

#include <cstdint>

namespace gpuharness::intercept {

/// Hears what a program tells NVTX about its own memory pools. Any thread may be calling.
class PoolListener {
 public:
  /// Gives a number for the pool that is never 0.
  virtual std::uint64_t add_pool(std::uint64_t address, std::uint64_t bytes) = 0;
  virtual void remove_pool(std::uint64_t pool) = 0;
  /// All buffers of the pool are freed at once.
  virtual void reset_pool(std::uint64_t pool) = 0;

  virtual void add_buffer(std::uint64_t pool, std::uint64_t address, std::uint64_t bytes) = 0;
  virtual void resize_buffer(std::uint64_t address, std::uint64_t bytes) = 0;
  virtual void remove_buffer(std::uint64_t address) = 0;

 protected:
  ~PoolListener() = default;
};

}  // namespace gpuharness::intercept
