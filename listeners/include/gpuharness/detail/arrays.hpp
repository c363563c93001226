// The library's side of the matchers for device arrays. Users do not call it, but it is compiled
// into their programs, so within one soname nothing here may change.
#pragma once

#include <cstddef>

#pragma GCC visibility push(default)
namespace gpuharness {
namespace detail {

enum class NumberKind { signed_integer, unsigned_integer, ieee_float, bfloat16 };

struct ArrayView {
  const void* data;
  std::size_t count;
  NumberKind kind;
  std::size_t width;  ///< The size of an element, in bytes.
  bool is_on_device;
};

struct Tolerance {
  double absolute;
  double relative;
};

enum class ArrayVerdict { same, different, cannot_compare };

struct ArrayComparison {
  ArrayVerdict verdict;
  const char* explanation;  ///< It is valid until this thread's next comparison.
};

/// Waits for the device, copies whichever array is on it to the host, and compares the two.
ArrayComparison compare_arrays(const ArrayView& actual, const ArrayView& expected,
                               Tolerance tolerance) noexcept;

}  // namespace detail
}  // namespace gpuharness
#pragma GCC visibility pop
