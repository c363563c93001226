#pragma once

#include <unordered_map>
#include <vector>

#include "common/debuginfo/dwarf_unit.hpp"
#include "common/debuginfo/type.hpp"

namespace gpuharness::debuginfo::dwarf {

/// Turns the type entries of one unit into Types, which it owns. Each entry is read once, so two
/// uses of one type give the same object. What is damaged or only declared becomes opaque.
class TypeReader {
 public:
  explicit TypeReader(const Unit& unit) : unit_(unit) {}

  /// The type of a parameter, or what it refers to if it is a reference.
  const Type& parameter_type(const Entry& parameter);

 private:
  Entry bare_type_of(const Entry& user) const;
  const Type& read(const Entry& entry, int depth);
  Type read_number(const Entry& entry) const;
  Type read_enumeration(const Entry& entry) const;
  Type read_array(const Entry& entry, int depth);
  Type read_record(const Entry& entry, int depth);
  std::optional<Member> read_member(const Entry& entry, int depth);

  const Unit& unit_;
  TypeStore store_;
  std::unordered_map<std::uint64_t, const Type*> by_offset_;
  /// Pointers whose targets are still to be read. A target may contain the pointer's own class.
  std::vector<std::pair<Type*, Entry>> open_pointers_;
};

}  // namespace gpuharness::debuginfo::dwarf
