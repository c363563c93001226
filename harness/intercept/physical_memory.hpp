#pragma once

#include <cuda.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "common/journal/records.hpp"

namespace gpuharness::intercept {

/// Follows the memory of CUDA's virtual memory management. What cuMemCreate allocates lives until
/// its handle has been released and its last mapping is gone, in either order. It may have any
/// number of addresses meanwhile, so it is known by an id that no real address can equal.
class PhysicalMemory {
 public:
  using Handle = std::uint64_t;
  using Ids = std::vector<std::uint64_t>;

  static bool is_id(std::uint64_t address) { return address >= first_id; }

  /// Gives the id of the new allocation. `unused_bytes` is its size, or 0 if take_unused() is never
  /// to give it.
  std::uint64_t create(Handle handle, std::uint64_t unused_bytes = 0);

  /// These two ignore a handle that this process did not create, such as an imported one.
  void retain(Handle handle);
  void map(std::uint64_t address, Handle handle);

  /// Gives the sizes, by address, of the allocations in a range that no earlier call has given.
  std::map<std::uint64_t, std::uint64_t> take_unused(std::uint64_t address, std::uint64_t bytes);

  /// These two give the allocations that the call has freed.
  Ids release(Handle handle);
  Ids unmap(std::uint64_t address, std::uint64_t bytes);

 private:
  static constexpr std::uint64_t first_id = std::uint64_t{1} << 63;

  void drop_reference(std::uint64_t id, Ids& freed);

  std::mutex mutex_;
  std::uint64_t last_id_ = first_id;
  std::map<Handle, std::uint64_t> id_by_handle_;
  std::map<std::uint64_t, std::uint64_t> id_by_address_;

  struct Allocation {
    Handle handle = 0;
    std::uint64_t references = 0;  ///< Its mappings, and its handles that are not released yet.
    std::uint64_t unused_bytes = 0;
  };
  std::map<std::uint64_t, Allocation> live_;
};

/// cuMemCreate allocates pinned host memory too.
inline journal::MemoryKind physical_kind(const CUmemAllocationProp& properties) {
  const bool on_device = properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE;
  return on_device ? journal::MemoryKind::device : journal::MemoryKind::pinned;
}

}  // namespace gpuharness::intercept
