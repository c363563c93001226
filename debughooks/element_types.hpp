#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/debuginfo/type.hpp"

/// Says where in a value of some type the floating-point numbers and the pointers are.
namespace gpuharness::debughooks {

/// Numbers of one format that follow each other without a gap.
struct FloatRun {
  std::uint64_t offset = 0;
  std::uint64_t count = 0;
  /// It is empty for 32-bit words of an unknown type, which may or may not be floating-point.
  std::optional<values::Format> format;

  std::uint64_t width() const { return format ? values::width_of(*format) : 4; }
  bool operator==(const FloatRun&) const = default;
};

struct PointerSlot {
  std::uint64_t offset = 0;
  /// It is null for eight bytes that may or may not be a pointer, such as an integer's.
  const debuginfo::Type* target = nullptr;
};

struct ElementLayout {
  std::uint64_t bytes = 0;
  std::vector<FloatRun> floats;  ///< Each is aligned to its width in every element of an array.
  std::vector<PointerSlot> pointers;
  bool has_unknown_parts = false;  ///< It may hold floating-point numbers of an unknown format.
};

/// Remembers the layouts of types, which must outlive it.
class ElementLayouts {
 public:
  /// A type that is null or has no size, such as void, counts as a 32-bit word of unknown type.
  const ElementLayout& of(const debuginfo::Type* type);

 private:
  std::unordered_map<const debuginfo::Type*, ElementLayout> known_;
};

/// The innermost member or element that holds the byte at `offset`, such as ".position[2]". It is
/// empty for a type that has none.
std::string member_path(const debuginfo::Type& type, std::uint64_t offset);

}  // namespace gpuharness::debughooks
