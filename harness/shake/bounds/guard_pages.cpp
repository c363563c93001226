#include "harness/shake/bounds/guard_pages.hpp"

namespace gpuharness::shake {

bool GuardPages::back_with_memory(const Slot& slot, const CUmemAllocationProp& properties) const {
  constexpr std::uint64_t none = 0;
  CUmemGenericAllocationHandle memory = 0;
  if (driver_.call("cuMemCreate", &memory, slot.mapped_bytes, &properties, none) != CUDA_SUCCESS)
    return false;
  const CUresult mapped =
      driver_.call("cuMemMap", slot.mapped, slot.mapped_bytes, none, memory, none);
  driver_.call("cuMemRelease", memory);  // The mapping keeps the memory alive.
  if (mapped != CUDA_SUCCESS) return false;
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  if (driver_.call("cuMemSetAccess", slot.mapped, slot.mapped_bytes, &access, std::size_t{1}) ==
      CUDA_SUCCESS)
    return true;
  driver_.call("cuMemUnmap", slot.mapped, slot.mapped_bytes);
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
  Slot slot{.mapped_bytes = (bytes + page - 1) / page * page};
  slot.waste = slot.mapped_bytes - useful_bytes;

  CUdeviceptr reserved = 0;
  if ((waste_ += slot.waste) <= most_waste_ &&
      driver_.call("cuMemAddressReserve", &reserved, slot.mapped_bytes + 2 * unmapped_bytes, page,
                   CUdeviceptr{0}, std::uint64_t{0}) == CUDA_SUCCESS) {
    slot.mapped = reserved + unmapped_bytes;
    if (back_with_memory(slot, properties)) return slot;
    give_back_addresses(slot);
  }
  waste_ -= slot.waste;
  return std::nullopt;
}

void GuardPages::unmap(const Slot& slot) {
  driver_.call("cuMemUnmap", slot.mapped, slot.mapped_bytes);
  waste_ -= slot.waste;
}

void GuardPages::give_back_addresses(const Slot& slot) {
  driver_.call("cuMemAddressFree", slot.begin(), slot.end() - slot.begin());
}

}  // namespace gpuharness::shake
