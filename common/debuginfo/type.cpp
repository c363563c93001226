#include "common/debuginfo/type.hpp"

#include <array>
#include <optional>

#include "common/os/signature.hpp"

namespace gpuharness::debuginfo {
namespace {

constexpr std::uint64_t pointer_size = 8;

const Type& pointer_to(const Type& target, TypeStore& store) {
  return store.emplace_back(
      Type{.kind = Type::Kind::pointer, .bytes = pointer_size, .target = &target});
}

/// A name that ends in a digit from 1 to 4, such as "float4", is that of a vector type.
Type number_or_vector(const std::string& name, values::Format format, TypeStore& store) {
  const auto kind = name == "bool" ? Type::Kind::boolean : Type::Kind::number;
  Type scalar{kind, name, values::width_of(format), format};
  if (name.back() < '1' || name.back() > '4') return scalar;
  Type& component = store.emplace_back(scalar);
  component.name.pop_back();
  Type vector{Type::Kind::structure, name};
  for (const char letter : std::string("xyzw", name.back() - '0')) {
    vector.members.push_back({{letter}, vector.bytes, &component});
    vector.bytes += component.bytes;
  }
  return vector;
}

/// A class template of a library, whose instances hold a pointer to their first argument's type.
struct KnownView {
  std::string_view library;
  std::string_view name;
  std::uint64_t bytes;  ///< It is 0 if the size depends on the arguments.
  std::uint64_t pointer_offset;
};

constexpr std::array known_views = std::to_array<KnownView>({
    {"thrust::", "::device_ptr", 8, 0},
    {"thrust::", "::pointer", 8, 0},
    {"thrust::", "::normal_iterator", 8, 0},
    {"cuda::std::", "::span", 0, 0},
    {"cuda::std::", "::mdspan", 0, 0},
    {"vecmem::", "::vector_view", 24, 16},
    {"vecmem::", "::jagged_vector_view", 24, 8},
});

/// A library may have inline namespaces, so only the two ends of the name are compared.
std::optional<Type> known_view(const std::string& name, std::uint64_t bytes, TypeStore& store) {
  const std::size_t bracket = name.find('<');
  if (bracket == std::string::npos || !name.ends_with('>')) return std::nullopt;
  const std::string_view head = std::string_view(name).substr(0, bracket);
  for (const KnownView& view : known_views) {
    if (!head.starts_with(view.library) || !head.ends_with(view.name)) continue;
    const std::uint64_t size = bytes != 0 ? bytes : view.bytes;
    if (size < view.pointer_offset + pointer_size || (view.bytes != 0 && size != view.bytes)) break;
    const os::Strings arguments =
        os::parameter_types("(" + name.substr(bracket + 1, name.size() - bracket - 2) + ")");
    if (arguments.empty()) break;
    if (view.name == "::normal_iterator") return type_from_name(arguments[0], size, store);
    const bool has_rows = view.name == "::jagged_vector_view";
    const Type& element = type_from_name(
        has_rows ? "vecmem::data::vector_view<" + arguments[0] + ">" : arguments[0], 0, store);
    Type found{Type::Kind::structure, name, size};
    found.members.push_back({"", view.pointer_offset, &pointer_to(element, store)});
    // The other bytes stay visible, as opaque members before and after the pointer.
    const auto add_opaque = [&](auto place, std::uint64_t from, std::uint64_t to) {
      if (from < to)
        found.members.insert(place, {"", from, &store.emplace_back(Type{.bytes = to - from})});
    };
    add_opaque(found.members.begin(), 0, view.pointer_offset);
    add_opaque(found.members.end(), view.pointer_offset + pointer_size, size);
    return found;
  }
  return std::nullopt;
}

}  // namespace

std::string name_of(const Type& type) {
  constexpr std::size_t longest_suffix = 32;  // Damaged input can make a pointer its own target.
  std::string suffix;
  const Type* inner = &type;
  for (; inner->target != nullptr && suffix.size() < longest_suffix; inner = inner->target) {
    if (inner->kind == Type::Kind::pointer) {
      suffix.insert(0, "*");
    } else {
      suffix += "[" + std::to_string(inner->bytes / inner->target->bytes) + "]";
    }
  }
  return inner->name + suffix;
}

const Type& type_from_name(const std::string& name, std::uint64_t bytes, TypeStore& store) {
  std::optional<Type> type;
  if (name.ends_with('*')) {
    type = pointer_to(type_from_name(name.substr(0, name.size() - 1), 0, store), store);
  } else if (const auto format = values::format_of_type(name)) {
    type = number_or_vector(name, *format, store);
  } else {
    type = known_view(name, bytes, store);
  }
  if (!type || (bytes != 0 && type->bytes != bytes)) type = Type{Type::Kind::opaque, name, bytes};
  return store.emplace_back(std::move(*type));
}

}  // namespace gpuharness::debuginfo
