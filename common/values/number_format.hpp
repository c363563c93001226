#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// The ways in which bytes of device memory can be read as a number.
namespace gpuharness::values {

enum class Format : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  half,
  bfloat16,
  float32,
  float64,
};

/// It holds a number of any format exactly.
using Number = long double;

std::size_t width_of(Format format);
constexpr bool is_floating(Format format) { return format >= Format::half; }

/// Reads width_of(format) bytes, which need not be aligned.
Number read_number(const char* bytes, Format format);

/// Gives an integer in full, and a floating-point number with the fewest digits that identify it.
std::string number_text(Number value, Format format);

/// The format of a C++ or CUDA scalar type, such as "unsigned long" or "__half". A vector type such
/// as "float4" gives that of its elements.
std::optional<Format> format_of_type(std::string_view type);

}  // namespace gpuharness::values
