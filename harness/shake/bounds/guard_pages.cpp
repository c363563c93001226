#include "harness/shake/bounds/guard_pages.hpp"

#include <utility>

namespace gpuharness::shake {

CUdeviceptr GuardPages::reserve(std::uint64_t bytes, std::size_t page) const {
  CUdeviceptr start = 0;
  const CUresult result =
      driver_.call("cuMemAddressReserve", &start, bytes, page, CUdeviceptr{0}, std::uint64_t{0});
  return result == CUDA_SUCCESS ? start : 0;
}

/// The driver gets slower with each reservation, so slots of one page share theirs.
bool GuardPages::find_addresses(Slot& slot, std::size_t page) {
  constexpr std::uint64_t slots_in_reservation = 64;
  const std::uint64_t span = slot.mapped_bytes + 2 * unmapped_bytes;
  if (!slot.is_one_page) {
    const CUdeviceptr start = reserve(span, page);
    slot.mapped = start + unmapped_bytes;
    return start != 0;
  }
  const std::lock_guard lock(mutex_);
  if (spare_addresses_.empty()) {
    const CUdeviceptr start = reserve(slots_in_reservation * span, page);
    if (start == 0) return false;
    for (auto i = slots_in_reservation; i-- > 0;) spare_addresses_.push_back(start + i * span);
  }
  slot.mapped = spare_addresses_.back() + unmapped_bytes;
  spare_addresses_.pop_back();
  return true;
}

bool GuardPages::take_spare_page(Slot& slot) {
  const std::lock_guard lock(mutex_);
  if (!slot.is_one_page || spare_pages_.empty() || spare_pages_.back().device != slot.device)
    return false;
  slot.memory = spare_pages_.back().memory;
  spare_pages_.pop_back();
  return true;
}

bool GuardPages::back_with_memory(Slot& slot, const CUmemAllocationProp& properties) {
  constexpr std::uint64_t none = 0;
  slot.was_used = take_spare_page(slot);
  if (!slot.was_used && driver_.call("cuMemCreate", &slot.memory, slot.mapped_bytes, &properties,
                                     none) != CUDA_SUCCESS)
    return false;
  if (driver_.call("cuMemMap", slot.mapped, slot.mapped_bytes, none, slot.memory, none) ==
      CUDA_SUCCESS) {
    const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    if (driver_.call("cuMemSetAccess", slot.mapped, slot.mapped_bytes, &access, std::size_t{1}) ==
        CUDA_SUCCESS)
      return true;
    driver_.call("cuMemUnmap", slot.mapped, slot.mapped_bytes);
  }
  driver_.call("cuMemRelease", slot.memory);
  return false;
}

std::optional<GuardPages::Slot> GuardPages::map(CUdevice device, std::uint64_t bytes,
                                                std::uint64_t useful_bytes) {
  CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED};
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  std::size_t page = 0;
  driver_.call("cuMemGetAllocationGranularity", &page, &properties,
               CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  if (page == 0 || unmapped_bytes % page != 0) return std::nullopt;
  Slot slot{.mapped_bytes = (bytes + page - 1) / page * page,
            .device = device,
            .is_one_page = bytes <= page};
  slot.waste = slot.mapped_bytes - useful_bytes;

  if ((waste_ += slot.waste) <= most_waste_ && find_addresses(slot, page)) {
    if (back_with_memory(slot, properties)) return slot;
    give_back_addresses(slot);
  }
  waste_ -= slot.waste;
  return std::nullopt;
}

void GuardPages::unmap(const Slot& slot) {
  driver_.call("cuMemUnmap", slot.mapped, slot.mapped_bytes);
  waste_ -= slot.waste;
  std::unique_lock lock(mutex_);
  const bool has_room = spare_pages_.size() < most_spare_pages &&
                        waste_ + (spare_pages_.size() + 1) * slot.mapped_bytes <= most_waste_;
  if (slot.is_one_page && has_room) return spare_pages_.push_back({slot.memory, slot.device});
  lock.unlock();
  driver_.call("cuMemRelease", slot.memory);
}

bool GuardPages::release_spare_pages() {
  std::unique_lock lock(mutex_);
  const auto pages = std::exchange(spare_pages_, {});
  lock.unlock();
  for (const SparePage& page : pages) driver_.call("cuMemRelease", page.memory);
  return !pages.empty();
}

void GuardPages::give_back_addresses(const Slot& slot) {
  if (slot.is_one_page) {
    const std::lock_guard lock(mutex_);
    spare_addresses_.push_back(slot.begin());
  } else {
    driver_.call("cuMemAddressFree", slot.begin(), slot.end() - slot.begin());
  }
}

}  // namespace gpuharness::shake
