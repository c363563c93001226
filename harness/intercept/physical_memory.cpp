#include "harness/intercept/physical_memory.hpp"

#include <algorithm>
#include <utility>

namespace gpuharness::intercept {

std::uint64_t PhysicalMemory::create(Handle handle, std::uint64_t unused_bytes) {
  const std::lock_guard lock(mutex_);
  id_by_handle_[handle] = ++last_id_;
  live_[last_id_] = {handle, 1, unused_bytes};
  return last_id_;
}

void PhysicalMemory::retain(Handle handle) {
  const std::lock_guard lock(mutex_);
  const auto found = id_by_handle_.find(handle);
  if (found != id_by_handle_.end()) ++live_[found->second].references;
}

void PhysicalMemory::map(std::uint64_t address, Handle handle) {
  const std::lock_guard lock(mutex_);
  const auto found = id_by_handle_.find(handle);
  if (found == id_by_handle_.end()) return;
  ++live_[found->second].references;
  id_by_address_[address] = found->second;
}

std::map<std::uint64_t, std::uint64_t> PhysicalMemory::take_unused(std::uint64_t address,
                                                                   std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  std::map<std::uint64_t, std::uint64_t> unused;
  for (auto mapping = id_by_address_.lower_bound(address);
       mapping != id_by_address_.end() && mapping->first - address < bytes; ++mapping) {
    const std::uint64_t size = std::exchange(live_[mapping->second].unused_bytes, 0);
    if (size > 0) unused[mapping->first] = std::min(size, address + bytes - mapping->first);
  }
  return unused;
}

PhysicalMemory::Ids PhysicalMemory::release(Handle handle) {
  const std::lock_guard lock(mutex_);
  Ids freed;
  const auto found = id_by_handle_.find(handle);
  if (found != id_by_handle_.end()) drop_reference(found->second, freed);
  return freed;
}

/// One call may remove several adjacent mappings.
PhysicalMemory::Ids PhysicalMemory::unmap(std::uint64_t address, std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  Ids freed;
  auto mapping = id_by_address_.lower_bound(address);
  while (mapping != id_by_address_.end() && mapping->first - address < bytes) {
    drop_reference(mapping->second, freed);
    mapping = id_by_address_.erase(mapping);
  }
  return freed;
}

void PhysicalMemory::drop_reference(std::uint64_t id, Ids& freed) {
  const auto allocation = live_.find(id);
  if (allocation == live_.end() || --allocation->second.references > 0) return;
  // The driver may already have given the same handle to a newer allocation.
  const auto named = id_by_handle_.find(allocation->second.handle);
  if (named != id_by_handle_.end() && named->second == id) id_by_handle_.erase(named);
  live_.erase(allocation);
  freed.push_back(id);
}

}  // namespace gpuharness::intercept
