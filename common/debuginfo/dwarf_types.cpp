#include "common/debuginfo/dwarf_types.hpp"

#include <array>
#include <bit>

namespace gpuharness::debuginfo::dwarf {
namespace {

using values::Format;

constexpr int deepest_type = 64;
constexpr std::uint64_t largest_type = std::uint64_t{1} << 40;

bool is_alias(Tag tag) {
  return tag == Tag::typedef_ || tag == Tag::const_type || tag == Tag::volatile_type ||
         tag == Tag::restrict_type || tag == Tag::atomic_type;
}

bool is_reference(Tag tag) {
  return tag == Tag::reference_type || tag == Tag::rvalue_reference_type;
}

/// `encoding` is a DW_ATE constant.
std::optional<Format> format_of_encoding(std::uint64_t encoding, std::uint64_t bytes) {
  using enum Format;
  if (!std::has_single_bit(bytes) || bytes > 8) return std::nullopt;
  const int size = std::countr_zero(bytes);
  // clang-format off
  switch (encoding) {
    case 0x04: return bytes >= 4 ? std::optional(bytes == 4 ? float32 : float64) : std::nullopt;
    case 0x05: case 0x06: return std::array{int8, int16, int32, int64}.at(size);
    case 0x02: case 0x07: case 0x08: case 0x10: return std::array{uint8, uint16, uint32, uint64}.at(size);
    default: return std::nullopt;
  }
  // clang-format on
}

/// Compilers spell types in their own ways, such as "long unsigned int".
const char* usual_name(Format format) {
  constexpr std::array names{"signed char", "unsigned char", "short", "unsigned short",
                             "int",         "unsigned int",  "long",  "unsigned long",
                             "__half",      "__nv_bfloat16", "float", "double"};
  return names.at(static_cast<std::size_t>(format));
}

/// The 16-bit floating-point types of CUDA and PyTorch are classes around an integer.
std::optional<Format> format_of_class(const Type& type) {
  if (type.bytes != 2) return std::nullopt;
  if (type.name == "__half" || type.name == "Half") return Format::half;
  if (type.name == "__nv_bfloat16" || type.name == "BFloat16") return Format::bfloat16;
  return std::nullopt;
}

}  // namespace

const Type& TypeReader::parameter_type(const Entry& parameter) {
  const Entry entry = bare_type_of(parameter);
  const Type& type = read(is_reference(entry.tag) ? bare_type_of(entry) : entry, 0);
  while (!open_pointers_.empty()) {
    const auto [pointer, pointer_entry] = std::move(open_pointers_.back());
    open_pointers_.pop_back();
    pointer->target = &read(bare_type_of(pointer_entry), 0);
  }
  return type;
}

/// A struct that has no name of its own takes that of its typedef.
Entry TypeReader::bare_type_of(const Entry& user) const {
  Entry entry = unit_.follow(user, At::type);
  std::string_view alias;
  for (int steps = 0; is_alias(entry.tag) && steps < deepest_type; ++steps) {
    if (entry.tag == Tag::typedef_) alias = unit_.text(entry, At::name);
    entry = unit_.follow(entry, At::type);
  }
  entry.attributes.emplace_back(At::name, Value{Value::Kind::text, 0, alias});
  return entry;
}

const Type& TypeReader::read(const Entry& entry, int depth) {
  static const Type unknown{.name = "void"};
  if (entry.tag == Tag::none || depth > deepest_type) return unknown;
  // While a type is being read it counts as unknown, so that damage cannot make it contain itself.
  if (const auto [known, is_new] = by_offset_.try_emplace(entry.offset, &unknown); !is_new)
    return *known->second;
  Type& type = store_.emplace_back();
  if (entry.tag == Tag::pointer_type || is_reference(entry.tag)) {
    type = {.kind = Type::Kind::pointer, .bytes = 8};
    open_pointers_.emplace_back(&type, entry);
  } else if (entry.tag == Tag::base_type) {
    type = read_number(entry);
  } else if (entry.tag == Tag::enumeration_type) {
    type = read_enumeration(entry);
  } else if (entry.tag == Tag::array_type) {
    type = read_array(entry, depth);
  } else {
    type = read_record(entry, depth);
  }
  return *(by_offset_[entry.offset] = &type);
}

Type TypeReader::read_number(const Entry& entry) const {
  constexpr std::uint64_t boolean_encoding = 0x02;
  const std::uint64_t encoding = entry.number(At::encoding).value_or(0);
  Type type{.name = std::string(unit_.text(entry, At::name)),
            .bytes = std::min(entry.number(At::byte_size).value_or(0), largest_type)};
  if (const auto format = format_of_encoding(encoding, type.bytes)) {
    type.kind = encoding == boolean_encoding ? Type::Kind::boolean : Type::Kind::number;
    type.format = *format;
    if (!values::format_of_type(type.name)) type.name = usual_name(*format);
  }
  return type;
}

Type TypeReader::read_enumeration(const Entry& entry) const {
  Type type = read_number(bare_type_of(entry));
  type.name = unit_.text(entry, At::name);
  if (type.kind == Type::Kind::opaque) return type;
  type.kind = Type::Kind::enumeration;
  for (const Entry& child : unit_.children(entry)) {
    const auto value = child.number(At::const_value);
    if (child.tag != Tag::enumerator || !value) continue;
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * type.bytes);
    type.enumerators.try_emplace(*value & mask, unit_.text(child, At::name));
  }
  return type;
}

/// One entry describes all dimensions of an array. They become arrays of arrays.
Type TypeReader::read_array(const Entry& entry, int depth) {
  const Type* element = &read(bare_type_of(entry), depth + 1);
  const std::vector<Entry> dimensions = unit_.children(entry);
  Type array;
  for (auto each = dimensions.rbegin(); each != dimensions.rend(); ++each) {
    if (each != dimensions.rbegin()) element = &store_.emplace_back(array);
    const auto last = each->number(At::upper_bound);
    const std::uint64_t count = each->number(At::count).value_or(last ? *last + 1 : 0);
    if (element->bytes == 0 || count == 0 || count > largest_type / element->bytes) return {};
    array = {.kind = Type::Kind::array, .bytes = count * element->bytes, .target = element};
  }
  return array;
}

Type TypeReader::read_record(const Entry& entry, int depth) {
  Type type{.name = std::string(unit_.text(entry, At::name)),
            .bytes = std::min(entry.number(At::byte_size).value_or(0), largest_type)};
  const bool is_record = entry.tag == Tag::structure_type || entry.tag == Tag::class_type ||
                         entry.tag == Tag::union_type;
  if (!is_record || type.bytes == 0) return type;
  if (const auto format = format_of_class(type))
    return {Type::Kind::number, type.name, type.bytes, *format};
  type.kind = entry.tag == Tag::union_type ? Type::Kind::overlay : Type::Kind::structure;
  for (const Entry& child : unit_.children(entry)) {
    auto member = read_member(child, depth);
    if (!member || member->offset > type.bytes) continue;
    const std::uint64_t bytes =
        member->bits != 0 ? (member->first_bit + member->bits + 7) / 8 : member->type->bytes;
    if (bytes <= type.bytes - member->offset) type.members.push_back(std::move(*member));
  }
  return type;
}

/// Gives nothing for a static member, a virtual base, and an entry that is no data.
std::optional<Member> TypeReader::read_member(const Entry& entry, int depth) {
  const bool is_data = entry.tag == Tag::member || entry.tag == Tag::inheritance;
  const Value* place = entry.find(At::data_member_location);
  if (!is_data || entry.find(At::declaration) != nullptr ||
      (place != nullptr && place->kind != Value::Kind::constant))
    return std::nullopt;
  Member member{std::string(unit_.text(entry, At::name)), place != nullptr ? place->number : 0,
                &read(bare_type_of(entry), depth + 1)};
  const std::uint64_t bits = entry.number(At::bit_size).value_or(0);
  if (bits == 0) return member;
  std::uint64_t first_bit = entry.number(At::data_bit_offset).value_or(0);
  // The older attribute counts from the highest bit of the word that holds the field.
  if (const auto from_top = entry.number(At::bit_offset))
    first_bit = 8 * entry.number(At::byte_size).value_or(member.type->bytes) - *from_top - bits;
  if (bits > 64 - first_bit % 8 || !member.type->is_arithmetic()) return std::nullopt;
  member.offset += first_bit / 8;
  member.first_bit = first_bit % 8;
  member.bits = bits;
  return member;
}

}  // namespace gpuharness::debuginfo::dwarf
