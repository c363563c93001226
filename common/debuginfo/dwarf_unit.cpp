#include "common/debuginfo/dwarf_unit.hpp"

#include <utility>

namespace gpuharness::debuginfo::dwarf {
namespace {

constexpr std::uint64_t implicit_const_form = 0x21;

}  // namespace

Sections::Sections(const ElfFile& file)
    : info(file.content(".debug_info")),
      abbrev(file.content(".debug_abbrev")),
      str(file.content(".debug_str")),
      line_str(file.content(".debug_line_str")),
      str_offsets(file.content(".debug_str_offsets")),
      addr(file.content(".debug_addr")),
      ranges(file.content(".debug_ranges")),
      rnglists(file.content(".debug_rnglists")),
      line(file.content(".debug_line")) {}

const Value* Entry::find(At name) const {
  for (const auto& [each, value] : attributes) {
    if (each == name) return &value;
  }
  return nullptr;
}

std::optional<std::uint64_t> Entry::number(At name, Value::Kind kind) const {
  const Value* value = find(name);
  return value != nullptr && value->kind == kind ? std::optional(value->number) : std::nullopt;
}

unsigned read_initial_length(ByteReader& reader, std::uint64_t& length) {
  length = reader.read<std::uint32_t>();
  if (length != 0xffff'ffff) return 4;
  length = reader.read<std::uint64_t>();
  return 8;
}

Unit::Unit(ByteReader& units, const Sections& sections) : sections_(sections) {
  const std::uint64_t start = units.offset();
  std::uint64_t length = 0;
  offset_bytes_ = read_initial_length(units, length);
  const std::uint64_t length_bytes = units.offset() - start;
  units.skip(length);
  if (!units.ok()) return;
  bytes_ = sections.info.substr(start, length_bytes + length);

  constexpr std::uint16_t compile_unit_with_8_byte_addresses = 0x0801;
  ByteReader header(bytes_, length_bytes);
  version_ = header.read<std::uint16_t>();
  if (version_ < 2 || version_ > 5) return;
  if (version_ == 5 && header.read<std::uint16_t>() != compile_unit_with_8_byte_addresses) return;
  const std::uint64_t abbreviations = header.unsigned_of(offset_bytes_);
  if (version_ < 5 && header.read<std::uint8_t>() != 8) return;
  read_abbreviations(abbreviations);
  root_ = entry_at(header.offset());
}

void Unit::read_abbreviations(std::uint64_t offset) {
  ByteReader reader(sections_.abbrev, offset);
  while (const std::uint64_t code = reader.uleb128()) {
    Abbreviation& abbreviation = abbreviations_[code];
    abbreviation.tag = static_cast<Tag>(reader.uleb128());
    abbreviation.has_children = reader.read<std::uint8_t>() != 0;
    while (true) {
      const auto name = static_cast<At>(reader.uleb128());
      const std::uint64_t form = reader.uleb128();
      if (form == 0) break;
      abbreviation.attributes.push_back(
          {name, form, form == implicit_const_form ? reader.sleb128() : 0});
    }
  }
}

/// It fills an existing entry, so that a loop over many entries need not allocate.
void Unit::read_entry(std::uint64_t offset, Entry& entry) const {
  ByteReader reader(bytes_, offset);
  const std::uint64_t code = reader.uleb128();
  const auto found = abbreviations_.find(code);
  entry.attributes.clear();
  if (found != abbreviations_.end()) {
    for (const auto& [name, form, implicit_value] : found->second.attributes) {
      entry.attributes.emplace_back(
          name, form == implicit_const_form
                    ? Value{Value::Kind::constant, static_cast<std::uint64_t>(implicit_value)}
                    : read_value(reader, form, offset_bytes_, sections_));
    }
  } else if (code != 0) {
    reader.fail();
  }
  const bool is_entry = code != 0 && reader.ok();
  entry.tag = is_entry ? found->second.tag : Tag::none;
  entry.has_children = is_entry && found->second.has_children;
  entry.offset = offset;
  entry.end = reader.offset();
}

Entry Unit::entry_at(std::uint64_t offset) const {
  Entry entry;
  read_entry(offset, entry);
  return entry;
}

std::uint64_t Unit::end_of_children(const Entry& parent) const {
  if (!parent.has_children) return parent.end;
  const auto sibling = parent.number(At::sibling, Value::Kind::reference);
  if (sibling && *sibling >= parent.end) return *sibling;
  Entry entry{.end = parent.end};
  for (std::uint64_t depth = 1; depth > 0 && entry.end < bytes_.size();) {
    read_entry(entry.end, entry);
    if (entry.has_children) ++depth;
    if (entry.tag == Tag::none) --depth;
  }
  return entry.end;
}

std::vector<Entry> Unit::children(const Entry& parent) const {
  std::vector<Entry> all;
  if (!parent.has_children) return all;
  for (Entry child = entry_at(parent.end); child.tag != Tag::none;) {
    const std::uint64_t next = end_of_children(child);
    all.push_back(std::exchange(child, entry_at(next)));
  }
  return all;
}

Entry Unit::follow(const Entry& entry, At name) const {
  const auto offset = entry.number(name, Value::Kind::reference);
  return offset ? entry_at(*offset) : Entry{};
}

/// DWARF 5 has tables of texts, addresses and range lists. The root says where the unit's part is.
std::uint64_t Unit::table_item(std::string_view table, At base, std::uint64_t index,
                               unsigned width) const {
  return ByteReader(table, root_.number(base).value_or(0) + index * width).unsigned_of(width);
}

std::string_view Unit::text(const Entry& entry, At name) const {
  const Value* value = entry.find(name);
  if (value == nullptr) return {};
  if (value->kind != Value::Kind::text_index) return value->text;
  return string_at(sections_.str, table_item(sections_.str_offsets, At::str_offsets_base,
                                             value->number, offset_bytes_));
}

}  // namespace gpuharness::debuginfo::dwarf
