#include "debughooks/capsules/process_address_space.hpp"

#include <charconv>

#include "debughooks/values/program_memory.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::debughooks {
namespace {

/// Gives zeros for an address that the driver does not know.
struct PointerAttributes {
  explicit PointerAttributes(CUdeviceptr address) {
    std::array names{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                     CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                     CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    std::array<void*, names.size()> values{&type, &is_managed, &device, &range_start, &range_bytes};
    intercept::Driver::installed().call("cuPointerGetAttributes", unsigned{names.size()},
                                        names.data(), values.data(), address);
  }

  unsigned type = 0;
  unsigned is_managed = 0;
  int device = 0;
  CUdeviceptr range_start = 0;  ///< For virtual memory, the range is the whole reservation.
  std::size_t range_bytes = 0;
};

}  // namespace

ProcessAddressSpace::ProcessAddressSpace(intercept::AllocationTracker& allocations)
    : allocations_(allocations),
      device_(intercept::Driver::installed().current_device().value_or(0)) {
  // Each line begins like "7f1c2000-7f1c4000 r".
  for (const std::string& line : os::split(os::read_file("/proc/self/maps"), "\n")) {
    const char* const last = line.data() + line.size();
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    const char* hyphen = std::from_chars(line.data(), last, start, 16).ptr;
    const char* space = std::from_chars(hyphen + 1, last, end, 16).ptr;
    mappings_by_end_[end] = {start, space[1] == 'r'};
  }
}

Pointee ProcessAddressSpace::at(std::uint64_t address) {
  const auto mapping = mappings_by_end_.upper_bound(address);
  if (mapping == mappings_by_end_.end() || address < mapping->second.start) return {};
  Pointee pointee = ask_driver(address);
  if (pointee.kind == Pointee::Kind::unreported && mapping->second.is_readable)
    pointee.kind = Pointee::Kind::host;
  return pointee;
}

/// The driver also knows the memory of graphs, of virtual memory management and of other modules,
/// and registered host memory. The tracker is asked first, because shaking pads allocations.
Pointee ProcessAddressSpace::ask_driver(std::uint64_t address) const {
  using Kind = capsule::Region::Kind;
  const PointerAttributes attributes(address);
  if (attributes.type == 0) return {Pointee::Kind::unreported};
  Pointee pointee{Pointee::Kind::memory};
  capsule::Region& region = pointee.region;
  if (attributes.is_managed != 0) {
    region.kind = Kind::managed;
  } else if (attributes.type == CU_MEMORYTYPE_HOST) {
    region.kind = Kind::pinned;
  } else if (attributes.device != device_) {
    return {Pointee::Kind::peer};
  }
  if (const auto block = allocations_.holding(address)) {
    region.name = "allocation " + std::to_string(block->second.ordinal);
    region.address = block->first;
    pointee.bytes = block->second.bytes;
    return pointee;
  }
  if (intercept::Driver::installed().call("cuMemGetAddressRange_v2", &region.address,
                                          &pointee.bytes, address) != CUDA_SUCCESS ||
      allocations_.has_any_in(region.address, pointee.bytes))
    return {Pointee::Kind::unreported};
  region.name = "the memory at " + os::hexadecimal(region.address);
  for (const std::uint64_t beside : {region.address - 1, region.address + pointee.bytes}) {
    if (beside - attributes.range_start < attributes.range_bytes)
      pointee.neighbours.push_back(beside);
  }
  return pointee;
}

std::string ProcessAddressSpace::read(std::uint64_t address, std::uint64_t bytes) {
  return ProgramMemory::read(address, bytes);
}

}  // namespace gpuharness::debughooks
