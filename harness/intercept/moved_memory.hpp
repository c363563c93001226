#pragma once

#include <cuda.h>

#include <cstdint>
#include <optional>

namespace gpuharness::intercept {

/// An interceptor that gives the program other memory than the driver would have implements this,
/// so that the calls in pointer_handlers.hpp can hide the difference.
class MovedMemory {
 public:
  struct Allocation {
    CUdeviceptr address = 0;
    std::uint64_t bytes = 0;
    CUcontext context = nullptr;
    /// The allocation that the driver made for the program's call, or 0 if it made none.
    CUdeviceptr drivers_own = 0;
  };

  /// The live allocation that holds `address`, if it has been moved or padded.
  virtual std::optional<Allocation> allocation_holding(CUdeviceptr address) = 0;

  /// Whether `address` lies in memory that the program has freed and that is being held back.
  virtual bool is_held_back(CUdeviceptr address) = 0;

  /// The program is about to make `call`, which works only on memory that lies where the driver
  /// would have put it. `address` is 0 if the call is about all memory.
  virtual void require_unmoved(const char* call, CUdeviceptr address) = 0;

  /// The program is about to ask how much memory is free.
  virtual void release_spare_memory() = 0;

 protected:
  ~MovedMemory() = default;
};

}  // namespace gpuharness::intercept
