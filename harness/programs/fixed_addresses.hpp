#pragma once

#include <cuda.h>

#include <vector>

#include "common/capsule/addresses.hpp"

namespace gpuharness::programs {

/// Puts device memory at the addresses that a capsule's allocations had in their own process. The
/// memory stays until this process ends.
class FixedAddresses {
 public:
  explicit FixedAddresses(const std::vector<capsule::Region>& regions);

  /// Whether the libraries of this process, and what cuInit will map beside them, might be in the
  /// way. Holding the addresses until then does not help: the CUDA driver never grants an address
  /// that was in use during cuInit.
  bool is_near_own_mappings() const;

  /// Call it between cuInit and the first context. This and map() throw std::runtime_error.
  void reserve() const;
  void map(CUdevice device) const;

  /// Fills all that is mapped, including the gaps between allocations.
  void fill(std::uint8_t byte) const;

  /// Gives the address of the first byte in those gaps that is not zero, or 0 if there is none.
  std::uint64_t first_used_byte_in_gaps() const;

 private:
  std::vector<capsule::AddressRange> reservations_;
  std::vector<capsule::AddressRange> mappings_;
  std::vector<capsule::AddressRange> allocations_;
};

}  // namespace gpuharness::programs
