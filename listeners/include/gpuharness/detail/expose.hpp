// Gives the adapters access to private members of GoogleTest and Google Benchmark.
#pragma once

namespace gpuharness {
namespace detail {

/// C++ checks no access in the arguments of an explicit instantiation, so one may name a private
/// member. The friend function then hands the member pointer to any caller.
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
