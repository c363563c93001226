#include "debughooks/launch_arguments.hpp"

#include <algorithm>

#include "common/debuginfo/byte_reader.hpp"

namespace gpuharness::debughooks {
namespace {

using debuginfo::ByteReader;
using debuginfo::Type;

/// Formats the value of one argument. Whatever is too deep or too long becomes "...".
class ValuePrinter {
 public:
  explicit ValuePrinter(const Blocks& blocks) : blocks_(blocks) {}

  std::string text(const Type& type, std::string_view bytes, int depth = 0) {
    if (type.is_arithmetic()) return scalar_text(type, bytes);
    if (type.kind == Type::Kind::pointer)
      return pointer_text(ByteReader(bytes).read<std::uint64_t>());
    if (depth > deepest_level) return "{...}";
    os::Strings parts;
    add_parts(type, bytes, depth, parts);
    return "{" + os::join(parts, ", ") + "}";
  }

 private:
  static constexpr int deepest_level = 12;
  static constexpr std::size_t most_elements = 16;

  /// Counts one more part of the argument, and returns whether there is room for it.
  bool has_room(os::Strings& parts) {
    if (parts_left_-- > 0) return true;
    if (parts.empty() || parts.back() != "...") parts.emplace_back("...");
    return false;
  }

  void add_parts(const Type& type, std::string_view bytes, int depth, os::Strings& parts) {
    if (type.kind == Type::Kind::opaque) return add_words(bytes, parts);
    if (type.kind == Type::Kind::array) return add_elements(*type.target, bytes, depth, parts);
    for (const debuginfo::Member& member : type.members) {
      const bool is_empty =
          member.type->kind == Type::Kind::structure && member.type->members.empty();
      if (is_empty) continue;
      if (!has_room(parts)) return;
      const std::string value = member_value(member, bytes);
      if (!member.name.empty()) {
        parts.push_back(member.name + " = " + text(*member.type, value, depth + 1));
      } else if (member.type->is_arithmetic() || member.type->kind == Type::Kind::pointer) {
        parts.push_back(text(*member.type, value));
      } else {
        add_parts(*member.type, value, depth, parts);  // A base's members count as the class's own.
      }
    }
  }

  void add_elements(const Type& element, std::string_view bytes, int depth, os::Strings& parts) {
    for (std::size_t i = 0; i < bytes.size() / element.bytes && has_room(parts); ++i) {
      if (i == most_elements) return parts.push_back("...");
      parts.push_back(text(element, bytes.substr(i * element.bytes, element.bytes), depth + 1));
    }
  }

  /// Bytes of an unknown type are shown as pointers where they are such, and else as 32-bit words.
  void add_words(std::string_view bytes, os::Strings& parts) {
    for (ByteReader reader(bytes); !reader.at_end() && has_room(parts);) {
      const auto word = ByteReader(reader).read<std::uint64_t>();
      if (reader.offset() % sizeof word == 0 && block_holding(blocks_, word) != nullptr) {
        parts.push_back(pointer_text(reader.read<std::uint64_t>()));
      } else {
        parts.push_back(
            os::hexadecimal(reader.unsigned_of(std::min<std::uint64_t>(reader.remaining(), 4))));
      }
    }
  }

  /// A bit field is widened to its type.
  static std::string member_value(const debuginfo::Member& member, std::string_view record) {
    if (member.bits == 0) return std::string(record.substr(member.offset, member.type->bytes));
    const std::uint64_t word =
        ByteReader(record, member.offset).unsigned_of((member.first_bit + member.bits + 7) / 8);
    const std::uint64_t at_top = word << (64 - member.first_bit - member.bits);
    const bool is_signed =
        values::read_number("\xff\xff\xff\xff\xff\xff\xff\xff", member.type->format) < 0;
    const std::uint64_t value = is_signed ? static_cast<std::int64_t>(at_top) >> (64 - member.bits)
                                          : at_top >> (64 - member.bits);
    return {reinterpret_cast<const char*>(&value), std::min(member.type->bytes, sizeof value)};
  }

  static std::string scalar_text(const Type& type, std::string_view bytes) {
    const std::uint64_t bits = ByteReader(bytes).unsigned_of(type.bytes);
    if (type.kind == Type::Kind::boolean && bits <= 1) return bits == 1 ? "true" : "false";
    if (const auto named = type.enumerators.find(bits); named != type.enumerators.end())
      return named->second;
    return values::number_text(values::read_number(bytes.data(), type.format), type.format);
  }

  std::string pointer_text(std::uint64_t address) const {
    if (address == 0) return "null";
    const auto* block = block_holding(blocks_, address);
    // The end of a range lies just past its allocation.
    if (block == nullptr) block = block_holding(blocks_, address - 1);
    if (block == nullptr) return os::hexadecimal(address) + " (in no known allocation)";
    const std::uint64_t offset = address - block->first;
    return allocation_text(block->second) + (offset != 0 ? " + " + std::to_string(offset) : "") +
           " at " + os::hexadecimal(address);
  }

  const Blocks& blocks_;
  int parts_left_ = 80;
};

std::string argument_label(const Argument& argument, std::size_t position) {
  constexpr std::size_t longest_type = 80;
  const std::string type = os::shorten(debuginfo::name_of(*argument.type), longest_type);
  if (argument.name.empty())
    return "argument " + std::to_string(position) + (type.empty() ? "" : " (" + type + ")");
  const bool is_opaque = argument.type->kind == Type::Kind::opaque && !type.empty();
  return std::string(argument.name) + (is_opaque ? " (" + type + ")" : "");
}

bool would_gain_from_debug_information(const Argument& argument) {
  return !argument.has_debug_type &&
         (argument.name.empty() || argument.type->kind == Type::Kind::opaque);
}

}  // namespace

std::string describe_arguments(const std::vector<Argument>& arguments, const Blocks& blocks) {
  std::string text;
  std::size_t position = 0;
  for (const Argument& argument : arguments) {
    text += "  " +
            os::printable(argument_label(argument, ++position) + " = " +
                          ValuePrinter(blocks).text(*argument.type, argument.bytes)) +
            "\n";
  }
  if (std::any_of(arguments.begin(), arguments.end(), would_gain_from_debug_information))
    text += "  (host debug information, from nvcc -g, adds names and the members of structs)\n";
  return text.empty() ? text : "arguments:\n" + text;
}

std::string describe_arguments(const intercept::LaunchCall& call, const Blocks& blocks) {
  return describe_arguments(typed_arguments(call), blocks);
}

}  // namespace gpuharness::debughooks
