#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "common/values/number_format.hpp"

namespace gpuharness::replay {

/// A number as GoogleTest has printed it.
struct PrintedNumber {
  values::Number value = 0;
  values::Number rounding = 0;  ///< How far a floating-point original may be from `value`.
  bool is_whole = false;        ///< It has neither a point nor an exponent.
  std::size_t width = 0;        ///< The size of the original, if the text shows it.
  std::string text;
};

/// Removes a number, a character such as `'A' (65, 0x41)`, or `true` or `false` from the start of
/// `text`. It leaves `text` alone if that begins with anything else.
std::optional<PrintedNumber> take_number(std::string_view& text);

/// The contents of memory that would be printed as one number.
class BitPattern {
 public:
  /// Gives nothing if no value of `format` would. It ignores whether an integer format is signed.
  static std::optional<BitPattern> of(const PrintedNumber& number, values::Format format);

  std::size_t width() const { return width_; }

  bool matches(const char* bytes) const {
    std::uint64_t bits = 0;
    // Copies of a fixed size compile to single loads.
    if (width_ == 4) {
      std::memcpy(&bits, bytes, 4);
    } else {
      std::memcpy(&bits, bytes, width_);
    }
    return ((bits - lowest_) & mask_) <= span_;
  }

  /// The bytes of one value that matches.
  std::string example() const;

 private:
  std::size_t width_ = 0;
  std::uint64_t mask_ = 0;
  std::uint64_t lowest_ = 0;
  std::uint64_t span_ = 0;
};

/// Adds `steps` to the bytes of an integer, or moves a floating-point number by so many of its
/// smallest steps.
std::string nudged(std::string_view bytes, std::int64_t steps);

}  // namespace gpuharness::replay
