// gMock matchers on the content of device memory. The program must link gMock.
//
//   EXPECT_THAT(gpuharness::DeviceArray(out, n), gpuharness::ArrayNear(reference, 1e-6));
#pragma once

#include <gmock/gmock.h>

#include <gpuharness/detail/arrays.hpp>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <ostream>
#include <type_traits>
#include <vector>

struct __half;
struct __nv_bfloat16;

namespace gpuharness {
namespace detail {

template <class T>
ArrayView view_of(const T* data, std::size_t count, bool is_on_device) {
  constexpr bool is_half = std::is_same<T, __half>::value;
  constexpr bool is_bfloat16 = std::is_same<T, __nv_bfloat16>::value;
  static_assert((std::is_arithmetic<T>::value && sizeof(T) <= 8) || is_half || is_bfloat16,
                "the elements must be integers, float, double, __half or __nv_bfloat16");
  const NumberKind kind = is_bfloat16                                   ? NumberKind::bfloat16
                          : is_half || std::is_floating_point<T>::value ? NumberKind::ieee_float
                          : std::is_signed<T>::value                    ? NumberKind::signed_integer
                                                     : NumberKind::unsigned_integer;
  return {data, count, kind, sizeof(T), is_on_device};
}

}  // namespace detail

inline namespace v1 {

/// Refers to `count` numbers in device, managed or pinned memory. They are read when a matcher is
/// applied, and must exist until then.
class DeviceArray {
 public:
  template <class T>
  DeviceArray(const T* data, std::size_t count) : view_(detail::view_of(data, count, true)) {}

  const detail::ArrayView& view() const { return view_; }

  friend void PrintTo(const DeviceArray& array, std::ostream* out) {
    *out << "a device array of " << array.view_.count << " elements";
  }

 private:
  detail::ArrayView view_;
};

/// What a DeviceArray should hold: another DeviceArray, or a copy of a host container or of a list
/// in braces.
class ExpectedArray {
 public:
  ExpectedArray(const DeviceArray& array) : view_(array.view()) {}

  template <class Container, class = decltype(std::begin(std::declval<const Container&>()))>
  ExpectedArray(const Container& values) {
    keep(std::begin(values), std::end(values));
  }

  template <class T>
  ExpectedArray(std::initializer_list<T> values) {
    keep(values.begin(), values.end());
  }

  const detail::ArrayView& view() const { return view_; }

 private:
  template <class Iterator>
  void keep(Iterator begin, Iterator end) {
    using Value = typename std::iterator_traits<Iterator>::value_type;
    using Stored = std::conditional_t<std::is_same<Value, bool>::value, unsigned char, Value>;
    const auto values = std::make_shared<std::vector<Stored>>(begin, end);
    view_ = detail::view_of(values->data(), values->size(), false);
    values_ = values;
  }

  detail::ArrayView view_{};
  std::shared_ptr<const void> values_;
};

}  // namespace v1

namespace detail {

struct ArrayMatcher {
  using is_gtest_matcher = void;

  ExpectedArray expected;
  Tolerance tolerance;

  void DescribeTo(std::ostream* out) const {
    const bool is_exact = tolerance.absolute == 0 && tolerance.relative == 0;
    *out << (is_exact ? "equals" : "is near") << " the expected array of " << expected.view().count
         << " elements";
    if (is_exact) return;
    *out << ", within " << tolerance.absolute;
    if (tolerance.relative != 0) *out << " plus " << tolerance.relative << " times each of them";
  }

  void DescribeNegationTo(std::ostream* out) const {
    *out << "not (";
    DescribeTo(out);
    *out << ")";
  }

  bool MatchAndExplain(const DeviceArray& actual, std::ostream* out) const {
    const ArrayComparison result = compare_arrays(actual.view(), expected.view(), tolerance);
    if (out != nullptr) {
      *out << result.explanation;
    } else if (result.verdict == ArrayVerdict::cannot_compare) {
      // Under Not(), a mere mismatch would let the case pass.
      ADD_FAILURE() << "gpuharness cannot compare the arrays, " << result.explanation;
    }
    return result.verdict == ArrayVerdict::same;
  }
};

}  // namespace detail

inline namespace v1 {

/// Matches a DeviceArray that has the same number of elements as `expected`, each of the same
/// value. The two element types may differ. A NaN matches a NaN and nothing else, and 0 matches -0.
inline testing::Matcher<const DeviceArray&> ArrayEq(const ExpectedArray& expected) {
  return detail::ArrayMatcher{expected, {0, 0}};
}

/// As ArrayEq, but an element may be off by up to `absolute + relative * |expected|`. An infinity
/// matches only an infinity of the same sign.
inline testing::Matcher<const DeviceArray&> ArrayNear(const ExpectedArray& expected,
                                                      double absolute, double relative = 0) {
  return detail::ArrayMatcher{expected, {absolute, relative}};
}

}  // namespace v1
}  // namespace gpuharness
