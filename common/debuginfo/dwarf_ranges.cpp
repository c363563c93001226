// Finds the addresses of the code of a unit or function.

#include "common/debuginfo/dwarf_unit.hpp"

namespace gpuharness::debuginfo::dwarf {
namespace {

/// The lists of DWARF 4 are pairs of offsets from a base, which a special pair changes.
std::vector<AddressRange> read_address_pairs(ByteReader reader, std::uint64_t base) {
  std::vector<AddressRange> all;
  while (true) {
    const auto [begin, end] = reader.read<AddressRange>();
    if (begin == 0 && end == 0) return all;
    if (begin == ~std::uint64_t{0}) {
      base = end;
    } else {
      all.push_back({base + begin, base + end});
    }
  }
}

enum class RangeItem : std::uint8_t {
  end_of_list,
  base_addressx,
  startx_endx,
  startx_length,
  offset_pair,
  base_address,
  start_end,
  start_length,
};

}  // namespace

std::uint64_t Unit::indexed_address(std::uint64_t index) const {
  return table_item(sections_.addr, At::addr_base, index, 8);
}

std::uint64_t Unit::address(const Value* value) const {
  if (value == nullptr) return 0;
  return value->kind == Value::Kind::address_index ? indexed_address(value->number) : value->number;
}

std::vector<AddressRange> Unit::range_list(const Value& list) const {
  std::uint64_t base = address(root_.find(At::low_pc));
  if (version_ < 5) return read_address_pairs(ByteReader(sections_.ranges, list.number), base);
  std::uint64_t offset = list.number;
  if (list.kind == Value::Kind::range_list_index) {
    offset = root_.number(At::rnglists_base).value_or(0) +
             table_item(sections_.rnglists, At::rnglists_base, list.number, offset_bytes_);
  }
  std::vector<AddressRange> all;
  ByteReader reader(sections_.rnglists, offset);
  const auto direct = [&] { return reader.read<std::uint64_t>(); };
  const auto indexed = [&] { return indexed_address(reader.uleb128()); };
  const auto with_length = [&](std::uint64_t begin) {
    return AddressRange{begin, begin + reader.uleb128()};
  };
  while (true) {
    // clang-format off
    switch (reader.read<RangeItem>()) {
      case RangeItem::base_addressx: base = indexed(); break;
      case RangeItem::base_address: base = direct(); break;
      case RangeItem::startx_endx: all.push_back({indexed(), indexed()}); break;
      case RangeItem::start_end: all.push_back({direct(), direct()}); break;
      case RangeItem::startx_length: all.push_back(with_length(indexed())); break;
      case RangeItem::start_length: all.push_back(with_length(direct())); break;
      case RangeItem::offset_pair: all.push_back({base + reader.uleb128(), base + reader.uleb128()}); break;
      default: return all;
    }
    // clang-format on
  }
}

std::vector<AddressRange> Unit::ranges(const Entry& entry) const {
  std::vector<AddressRange> all;
  if (const Value* list = entry.find(At::ranges)) {
    all = range_list(*list);
  } else if (const Value* high = entry.find(At::high_pc)) {
    const std::uint64_t low = address(entry.find(At::low_pc));
    all.push_back({low, high->kind == Value::Kind::constant ? low + high->number : address(high)});
  }
  // The linker leaves the address 0 or 1 in the ranges of code that it has discarded.
  std::erase_if(all, [](const AddressRange& range) { return range.begin <= 1; });
  return all;
}

}  // namespace gpuharness::debuginfo::dwarf
