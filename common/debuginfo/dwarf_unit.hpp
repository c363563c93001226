#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/debuginfo/byte_reader.hpp"
#include "common/debuginfo/elf_file.hpp"

/// Reads the debug information of host code, in DWARF versions 2 to 5. Names of constants are the
/// standard's without their prefixes.
namespace gpuharness::debuginfo::dwarf {

// clang-format off
enum class Tag : std::uint16_t {
  none = 0, array_type = 0x01, class_type = 0x02, enumeration_type = 0x04, formal_parameter = 0x05,
  member = 0x0d, pointer_type = 0x0f, reference_type = 0x10, structure_type = 0x13, typedef_ = 0x16,
  union_type = 0x17, inheritance = 0x1c, subrange_type = 0x21, base_type = 0x24, const_type = 0x26,
  enumerator = 0x28, subprogram = 0x2e, volatile_type = 0x35, restrict_type = 0x37,
  namespace_ = 0x39, rvalue_reference_type = 0x42, atomic_type = 0x47,
  gnu_formal_parameter_pack = 0x4108,
};

enum class At : std::uint16_t {
  sibling = 0x01, name = 0x03, byte_size = 0x0b, bit_offset = 0x0c, bit_size = 0x0d,
  stmt_list = 0x10, low_pc = 0x11, high_pc = 0x12, comp_dir = 0x1b, const_value = 0x1c,
  upper_bound = 0x2f, abstract_origin = 0x31, count = 0x37, data_member_location = 0x38,
  decl_file = 0x3a, decl_line = 0x3b, declaration = 0x3c, encoding = 0x3e, specification = 0x47,
  type = 0x49, ranges = 0x55, data_bit_offset = 0x6b, str_offsets_base = 0x72, addr_base = 0x73,
  rnglists_base = 0x74,
};
// clang-format on

struct Sections {
  explicit Sections(const ElfFile& file);
  std::string_view info, abbrev, str, line_str, str_offsets, addr, ranges, rnglists, line;
};

/// The value of an attribute. A unit resolves the kinds that are indices.
struct Value {
  enum class Kind : std::uint8_t {
    other,
    constant,
    address,
    address_index,
    text,
    text_index,
    range_list_index,
    reference,  ///< The number is an offset from the start of the unit.
  };
  Kind kind = Kind::other;
  std::uint64_t number = 0;
  std::string_view text;
};

/// Reads a value of the given DW_FORM. `offset_bytes` is 4, or 8 in 64-bit DWARF.
Value read_value(ByteReader& reader, std::uint64_t form, unsigned offset_bytes,
                 const Sections& sections);

/// A debugging information entry. Its tag is `none` at the end of a list, or if it is damaged.
struct Entry {
  Tag tag = Tag::none;
  bool has_children = false;
  std::uint64_t offset = 0;  ///< From the start of the unit.
  std::uint64_t end = 0;     ///< Where its first child or the next entry begins.
  std::vector<std::pair<At, Value>> attributes;

  /// Gives null if the entry lacks the attribute.
  const Value* find(At name) const;
  /// Gives nothing if the attribute is missing or of another kind.
  std::optional<std::uint64_t> number(At name, Value::Kind kind = Value::Kind::constant) const;
};

struct AddressRange {
  std::uint64_t begin;
  std::uint64_t end;
};

/// The debug information of one source file. It keeps references to `sections`.
class Unit {
 public:
  /// Reads the header and the root of the unit at which `units` stands, and moves on to the next.
  Unit(ByteReader& units, const Sections& sections);

  const Entry& root() const { return root_; }
  Entry entry_at(std::uint64_t offset) const;
  std::vector<Entry> children(const Entry& parent) const;
  /// The entry of this unit that an attribute refers to.
  Entry follow(const Entry& entry, At name) const;
  std::string_view text(const Entry& entry, At name) const;

  /// Where the code of a unit or function is.
  std::vector<AddressRange> ranges(const Entry& entry) const;

  /// The path of the file that a `decl_file` attribute names, or an empty text.
  std::string file_path(std::uint64_t index) const;

 private:
  struct Abbreviation {
    struct Attribute {
      At name;
      std::uint64_t form;
      std::int64_t implicit_value;
    };
    Tag tag = Tag::none;
    bool has_children = false;
    std::vector<Attribute> attributes;
  };

  void read_abbreviations(std::uint64_t offset);
  void read_entry(std::uint64_t offset, Entry& entry) const;
  std::uint64_t end_of_children(const Entry& parent) const;
  std::uint64_t table_item(std::string_view table, At base, std::uint64_t index,
                           unsigned width) const;
  std::uint64_t address(const Value* value) const;
  std::uint64_t indexed_address(std::uint64_t index) const;
  std::vector<AddressRange> range_list(const Value& list) const;

  const Sections& sections_;
  std::string_view bytes_;
  unsigned version_ = 0;
  unsigned offset_bytes_ = 4;
  std::unordered_map<std::uint64_t, Abbreviation> abbreviations_;
  Entry root_;
};

/// Reads the length with which a unit or a line table begins, and gives the size of its offsets.
unsigned read_initial_length(ByteReader& reader, std::uint64_t& length);

}  // namespace gpuharness::debuginfo::dwarf
