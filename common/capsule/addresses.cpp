#include "common/capsule/addresses.hpp"

#include <algorithm>
#include <optional>

#include "common/debuginfo/byte_reader.hpp"

namespace gpuharness::capsule {

std::vector<AddressRange> covering_ranges(const std::vector<Region>& regions,
                                          std::uint64_t alignment, std::uint64_t margin) {
  std::vector<AddressRange> each;
  for (const Region& region : regions) {
    if (region.is_variable()) continue;
    each.push_back({region.address / alignment * alignment,
                    (region.end() + margin + alignment - 1) / alignment * alignment});
  }
  std::sort(each.begin(), each.end(), [](auto& a, auto& b) { return a.start < b.start; });
  std::vector<AddressRange> merged;
  for (const AddressRange& range : each) {
    if (!merged.empty() && range.start <= merged.back().end) {
      merged.back().end = std::max(merged.back().end, range.end);
    } else {
      merged.push_back(range);
    }
  }
  return merged;
}

void AddressMoves::add(std::uint64_t from, std::uint64_t to, std::uint64_t bytes) {
  by_origin_[from] = {to, bytes};
}

void AddressMoves::add_loaded_addresses(std::string_view recorded, std::string_view loaded,
                                        const std::vector<AddressRange>& allocations) {
  std::optional<AddressMoves> back;  // It is costly to make, and few variables need it.
  for_each_address_in(loaded, 0, [&](std::uint64_t offset, std::uint64_t now) {
    const auto before = debuginfo::ByteReader(recorded, offset).read<std::uint64_t>();
    const auto next = std::partition_point(allocations.begin(), allocations.end(),
                                           [&](const auto& range) { return range.end < before; });
    const bool is_allocated = next != allocations.end() && next->start <= before;
    if (!may_be_address(before) || before == now || is_allocated || destination_of(before) != 0)
      return;
    if (!back) back = reversed();
    if (back->destination_of(now) == 0) add(before, now, 0);
  });
}

AddressMoves AddressMoves::reversed() const {
  AddressMoves back;
  for (const auto& [from, move] : by_origin_) back.add(move.to, from, move.bytes);
  return back;
}

std::uint64_t AddressMoves::destination_of(std::uint64_t address) const {
  const auto next = by_origin_.upper_bound(address);
  if (next == by_origin_.begin()) return 0;
  const auto& [from, move] = *std::prev(next);
  return address - from <= move.bytes ? move.to + (address - from) : 0;
}

void AddressMoves::apply(std::string& bytes, std::uint64_t address) const {
  if (by_origin_.empty()) return;
  for_each_address_in(bytes, address, [&](std::uint64_t offset, std::uint64_t word) {
    if (const std::uint64_t moved = destination_of(word); moved != 0)
      std::memcpy(bytes.data() + offset, &moved, sizeof moved);
  });
}

}  // namespace gpuharness::capsule
