#include "debughooks/element_types.hpp"

#include <algorithm>

namespace gpuharness::debughooks {
namespace {

using debuginfo::Type;

/// Flattens a type. Its limits bound the work for each launch, whatever the type.
class LayoutBuilder {
 public:
  explicit LayoutBuilder(const Type& type) : layout{type.bytes} { add(type, 0); }

  ElementLayout layout;

 private:
  static constexpr std::size_t most_runs = 64;
  static constexpr std::size_t most_slots = 4096;

  void add(const Type& type, std::uint64_t offset) {
    if (type.kind == Type::Kind::pointer) {
      layout.pointers.push_back({offset, type.target});
    } else if (type.kind == Type::Kind::array) {
      add_array(type, offset);
    } else if (type.kind == Type::Kind::structure) {
      for (const debuginfo::Member& member : type.members) {
        if (member.bits == 0 && has_steps_left()) add(*member.type, offset + member.offset);
      }
    } else if (type.kind == Type::Kind::opaque || type.kind == Type::Kind::overlay) {
      layout.has_unknown_parts = true;
      add_run({offset, type.bytes / 4, std::nullopt});
      add_possible_pointers(offset, type.bytes);
    } else {
      add_numbers(type, offset, 1);
    }
  }

  void add_array(const Type& array, std::uint64_t offset) {
    const Type& element = *array.target;
    const std::uint64_t count = array.bytes / element.bytes;
    if (element.kind == Type::Kind::number) return add_numbers(element, offset, count);
    for (std::uint64_t i = 0; i < count && has_steps_left(); ++i)
      add(element, offset + i * element.bytes);
  }

  /// A CUdeviceptr is an integer, and an array of bytes may hold any object.
  void add_numbers(const Type& number, std::uint64_t offset, std::uint64_t count) {
    if (values::is_floating(number.format)) return add_run({offset, count, number.format});
    if (number.bytes == 8 || number.bytes == 1) add_possible_pointers(offset, count * number.bytes);
  }

  void add_run(const FloatRun& run) {
    if (run.count == 0) return;
    auto& runs = layout.floats;
    const bool is_aligned = run.offset % run.width() == 0 && layout.bytes % run.width() == 0;
    if (!runs.empty() && runs.back().format == run.format &&
        runs.back().offset + runs.back().count * run.width() == run.offset) {
      runs.back().count += run.count;
    } else if (is_aligned && runs.size() < most_runs) {
      runs.push_back(run);
    } else {
      layout.has_unknown_parts = true;
    }
  }

  void add_possible_pointers(std::uint64_t offset, std::uint64_t bytes) {
    for (std::uint64_t at = (offset + 7) / 8 * 8;
         at + 8 <= offset + bytes && layout.pointers.size() < most_slots; at += 8)
      layout.pointers.push_back({at});
  }

  bool has_steps_left() {
    if (steps_left_ == 0) layout.has_unknown_parts = true;
    return steps_left_ > 0 && steps_left_-- > 0;
  }

  int steps_left_ = 8192;
};

}  // namespace

const ElementLayout& ElementLayouts::of(const Type* type) {
  const auto [entry, is_new] = known_.try_emplace(type);
  if (is_new) {
    const bool has_size = type != nullptr && type->bytes != 0;
    entry->second = (has_size ? LayoutBuilder(*type) : LayoutBuilder(Type{.bytes = 4})).layout;
  }
  return entry->second;
}

std::string member_path(const Type& type, std::uint64_t offset) {
  if (type.kind == Type::Kind::array) {
    const Type& element = *type.target;
    return "[" + std::to_string(offset / element.bytes) + "]" +
           member_path(element, offset % element.bytes);
  }
  if (type.kind != Type::Kind::structure) return "";
  // An empty class may share its offset with another member, so the largest one is taken.
  const debuginfo::Member* holder = nullptr;
  for (const debuginfo::Member& member : type.members) {
    if (member.bits != 0 || offset - member.offset >= member.type->bytes) continue;
    if (holder == nullptr || member.type->bytes >= holder->type->bytes) holder = &member;
  }
  if (holder == nullptr) return "";
  return (holder->name.empty() ? "" : "." + holder->name) +
         member_path(*holder->type, offset - holder->offset);
}

}  // namespace gpuharness::debughooks
