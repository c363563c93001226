#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "common/values/number_format.hpp"

namespace gpuharness::debuginfo {

struct Type;

struct Member {
  std::string name;  ///< It is empty for a base class, and for an anonymous struct or union.
  std::uint64_t offset = 0;
  const Type* type = nullptr;
  /// A bit field has `bits` bits, which begin `first_bit` bits after `offset`.
  std::uint32_t bits = 0;
  std::uint32_t first_bit = 0;
};

/// The layout of a C++ type, without typedefs and qualifiers. Every member and element lies inside
/// the type's `bytes`, and no type contains itself other than through a pointer.
struct Type {
  enum class Kind : std::uint8_t {
    opaque,  ///< Nothing is known but perhaps the name and size, as for void.
    number,
    boolean,
    enumeration,
    pointer,
    array,
    structure,
    overlay,  ///< A union.
  };

  Kind kind = Kind::opaque;
  std::string name;  ///< Pointers and arrays have none: see name_of().
  std::uint64_t bytes = 0;
  values::Format format = values::Format::uint8;  ///< Of a number, boolean or enumeration.
  const Type* target = nullptr;  ///< What a pointer points to, or an array's element.
  std::vector<Member> members;
  std::map<std::uint64_t, std::string> enumerators;  ///< By their lowest `bytes` bytes.

  bool is_arithmetic() const {
    return kind == Kind::number || kind == Kind::boolean || kind == Kind::enumeration;
  }
};

/// Owns types, which keep their addresses.
using TypeStore = std::deque<Type>;

/// Such as "float*" or "Particle[4]".
std::string name_of(const Type& type);

/// The type that a name in a kernel's signature stands for, as far as the name alone proves it:
/// numbers, CUDA's vector types, pointers, and the pointer classes and views of Thrust, libcu++ and
/// vecmem. Any other type is opaque. `bytes` is the type's size, or 0 if that is not known.
const Type& type_from_name(const std::string& name, std::uint64_t bytes, TypeStore& store);

}  // namespace gpuharness::debuginfo
