#include "listeners/gtest/array_difference.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "listeners/gtest/index_pattern.hpp"

namespace gpuharness::listeners {
namespace {

using values::Number;

bool is_same_number(Number a, Number b) { return a == b || (std::isnan(a) && std::isnan(b)); }

bool is_within(Number actual, Number expected, detail::Tolerance tolerance) {
  if (!std::isfinite(actual) || !std::isfinite(expected)) return is_same_number(actual, expected);
  // An infinite tolerance times 0 would be a NaN.
  const Number relative = expected == 0 ? 0 : tolerance.relative * std::abs(expected);
  return std::abs(actual - expected) <= tolerance.absolute + relative;
}

/// Gives a whole number in full, and any other with four digits.
std::string rounded_text(Number value) {
  constexpr auto largest_whole = static_cast<Number>(std::numeric_limits<std::uint64_t>::max());
  if (value >= 0 && value <= largest_whole && value == std::floor(value)) {
    return values::number_text(value, values::Format::uint64);
  }
  std::array<char, 40> digits{};
  const auto end = std::to_chars(digits.begin(), digits.end(), static_cast<double>(value),
                                 std::chars_format::general, 4);
  return {digits.data(), end.ptr};
}

/// The lowest and the highest of some numbers.
struct NumberSpread {
  Number low = std::numeric_limits<Number>::infinity();
  Number high = -std::numeric_limits<Number>::infinity();
  bool is_finite = true;

  void add(Number value) {
    is_finite = is_finite && std::isfinite(value);
    low = std::min(low, value);
    high = std::max(high, value);
  }

  /// Whether the numbers are all the same, or with `has_rounding`, all about as far from `neutral`.
  bool is_constant(Number neutral, bool has_rounding) const {
    return is_finite && high - low <= (has_rounding ? 1e-3 * std::abs(low - neutral) : 0);
  }

  /// Gives the constant. `sign` is -1 to give its opposite.
  std::string text(int sign = 1) const {
    const Number middle = sign * (low + high) / 2;
    const bool is_exact = low == high && middle == std::floor(middle);
    return (is_exact ? "" : "about ") + rounded_text(middle);
  }
};

/// Finds how the wrong values relate to the expected ones.
class ValuePattern {
 public:
  ValuePattern(const HostArray& actual, const HostArray& expected, detail::Tolerance tolerance)
      : actual_(actual), expected_(expected), tolerance_(tolerance) {}

  void add(std::size_t index) {
    const Number value = actual_[index];
    const Number wanted = expected_[index];
    if (!first_value_) first_value_ = value;
    is_one_value_ = is_one_value_ && is_same_number(value, *first_value_);
    offsets_.add(value - wanted);
    factors_.add(value / wanted);
    is_previous_ = is_previous_ && index > 0 && is_within(value, expected_[index - 1], tolerance_);
    is_next_ = is_next_ && index + 1 < expected_.count &&
               is_within(value, expected_[index + 1], tolerance_);
    if (std::abs(value - wanted) > largest_error_) {
      largest_error_ = std::abs(value - wanted);
      largest_at_ = index;
    }
  }

  std::string describe() const {
    const bool rounds =
        values::is_floating(actual_.format) || values::is_floating(expected_.format);
    if (is_one_value_)
      return "each of them is " + values::number_text(*first_value_, actual_.format);
    if (offsets_.is_constant(0, rounds)) {
      return offsets_.low > 0 ? "each is too high by " + offsets_.text()
                              : "each is too low by " + offsets_.text(-1);
    }
    if (factors_.is_constant(1, rounds)) {
      return "each is " + factors_.text() + " times what it should be";
    }
    if (is_previous_) return "each has the value that the element before it should have";
    if (is_next_) return "each has the value that the element after it should have";
    if (!offsets_.is_finite) return "some are, or should be, NaN or infinite";
    return "the largest error is " + rounded_text(largest_error_) + ", at index " +
           std::to_string(largest_at_);
  }

 private:
  const HostArray& actual_;
  const HostArray& expected_;
  detail::Tolerance tolerance_;
  std::optional<Number> first_value_;
  bool is_one_value_ = true;
  bool is_previous_ = true;
  bool is_next_ = true;
  NumberSpread offsets_;
  NumberSpread factors_;
  Number largest_error_ = 0;
  std::size_t largest_at_ = 0;
};

}  // namespace

std::optional<std::string> describe_difference(const HostArray& actual, const HostArray& expected,
                                               detail::Tolerance tolerance) {
  const std::size_t bytes = actual.count * values::width_of(actual.format);
  const bool same_format = actual.format == expected.format;
  if (bytes == 0 || (same_format && std::memcmp(actual.data, expected.data, bytes) == 0)) return {};

  IndexPattern indices;
  ValuePattern pattern(actual, expected, tolerance);
  for (std::size_t i = 0; i < actual.count; ++i) {
    if (is_within(actual[i], expected[i], tolerance)) continue;
    indices.add(i);
    pattern.add(i);
  }
  if (indices.count() == 0) return std::nullopt;

  const std::size_t first = indices.first();
  std::string wanted = values::number_text(expected[first], expected.format);
  std::string found = values::number_text(actual[first], actual.format);
  // A float and a double that differ may both be printed as 0.1.
  if (found == wanted) {
    found = values::number_text(actual[first], values::Format::float64);
    wanted = values::number_text(expected[first], values::Format::float64);
  }
  std::string text = "in which " + std::to_string(indices.count()) +
                     (indices.count() == 1 ? " differs" : " differ") +
                     ":\n    the first is element " + std::to_string(first) + ", which is " +
                     found + " and should be " + wanted;
  if (indices.count() == 1) return text;
  return text + "\n    " + indices.describe(actual.count) + "\n    " + pattern.describe();
}

}  // namespace gpuharness::listeners
