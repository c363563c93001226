#include "harness/programs/fixed_addresses.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "common/os/text.hpp"
#include "harness/programs/checked_call.hpp"

namespace gpuharness::programs {
namespace {

constexpr std::uint64_t device_page_bytes = 2 << 20;
/// cuMemAddressReserve ignores a wish for an address that is less aligned.
constexpr std::uint64_t reservation_alignment = 32 << 20;

}  // namespace

/// The page behind each allocation is reserved too, so that an overrun which faulted does so again.
FixedAddresses::FixedAddresses(const std::vector<capsule::Region>& regions)
    : reservations_(capsule::covering_ranges(regions, reservation_alignment, device_page_bytes)),
      mappings_(capsule::covering_ranges(regions, device_page_bytes)),
      allocations_(capsule::covering_ranges(regions, 1)) {}

bool FixedAddresses::is_near_own_mappings() const {
  constexpr std::uint64_t reach = std::uint64_t{64} << 30;  // The driver takes about 9 GiB.
  const auto library = reinterpret_cast<std::uint64_t>(dlsym(RTLD_DEFAULT, "getpid"));
  return std::any_of(reservations_.begin(), reservations_.end(), [&](const auto& range) {
    return range.start < library + reach && library < range.end + reach;
  });
}

void FixedAddresses::reserve() const {
  for (const auto& range : reservations_) {
    CUdeviceptr granted = 0;
    call("cuMemAddressReserve", &granted, range.bytes(), reservation_alignment, range.start, 0ULL);
    if (granted != range.start) {
      throw std::runtime_error("the addresses from " + os::hexadecimal(range.start) +
                               ", where its memory has to lie, are taken in the runner's process");
    }
  }
}

void FixedAddresses::map(CUdevice device) const {
  const CUmemLocation location{CU_MEM_LOCATION_TYPE_DEVICE, device};
  const CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = location};
  const CUmemAccessDesc access{location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  for (const auto& range : mappings_) {
    CUmemGenericAllocationHandle memory = 0;
    call("cuMemCreate", &memory, range.bytes(), &properties, 0ULL);
    call("cuMemMap", range.start, range.bytes(), std::size_t{0}, memory, 0ULL);
    call("cuMemSetAccess", range.start, range.bytes(), &access, std::size_t{1});
  }
}

void FixedAddresses::fill(std::uint8_t byte) const {
  for (const auto& range : mappings_) call("cuMemsetD8_v2", range.start, byte, range.bytes());
}

std::uint64_t FixedAddresses::first_used_byte_in_gaps() const {
  auto allocation = allocations_.begin();
  for (const auto& range : mappings_) {
    std::string content(range.bytes(), '\0');
    call("cuMemcpy", content.data(), range.start, content.size());
    for (; allocation != allocations_.end() && allocation->start < range.end; ++allocation)
      std::fill_n(&content[allocation->start - range.start], allocation->bytes(), '\0');
    if (const auto used = content.find_first_not_of('\0'); used != std::string::npos)
      return range.start + used;
  }
  return 0;
}

}  // namespace gpuharness::programs
