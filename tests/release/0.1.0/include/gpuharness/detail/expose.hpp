#pragma once

namespace gpuharness {
namespace detail {

/// An explicit instantiation may name a private member; the friend hands the pointer out.
template <class Tag, typename Tag::type Pointer>
struct Expose {
  friend typename Tag::type pointer_to(Tag /*tag*/) { return Pointer; }
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUHARNESS_EXPOSE(Tag, Class, name, ...) \
  struct Tag {                                   \
    using type = __VA_ARGS__ Class::*;           \
    friend type pointer_to(Tag);                 \
  };                                             \
  template struct Expose<Tag, &Class::name>
// NOLINTEND(bugprone-macro-parentheses)

template <class Tag, class Class>
auto member(const Class& object) -> decltype(const_cast<Class&>(object).*pointer_to(Tag{})) {
  return const_cast<Class&>(object).*pointer_to(Tag{});
}

}  // namespace detail
}  // namespace gpuharness
