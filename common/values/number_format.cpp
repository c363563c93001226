#include "common/values/number_format.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>

namespace gpuharness::values {
namespace {

template <class T>
T load_unaligned(const char* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

float from_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  float size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) {
    using Limits = std::numeric_limits<float>;
    size = fraction == 0 ? Limits::infinity() : Limits::quiet_NaN();
  }
  return (bits >> 15) != 0 ? -size : size;
}

std::string shortest_text(auto value) {
  std::array<char, 40> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

}  // namespace

std::size_t width_of(Format format) {
  constexpr std::array<std::uint8_t, 12> widths{1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
  return widths.at(static_cast<std::size_t>(format));
}

Number read_number(const char* bytes, Format format) {
  // clang-format off
  switch (format) {
    case Format::int8: return load_unaligned<std::int8_t>(bytes);
    case Format::uint8: return load_unaligned<std::uint8_t>(bytes);
    case Format::int16: return load_unaligned<std::int16_t>(bytes);
    case Format::uint16: return load_unaligned<std::uint16_t>(bytes);
    case Format::int32: return load_unaligned<std::int32_t>(bytes);
    case Format::uint32: return load_unaligned<std::uint32_t>(bytes);
    case Format::int64: return load_unaligned<std::int64_t>(bytes);
    case Format::uint64: return load_unaligned<std::uint64_t>(bytes);
    case Format::half: return from_half(load_unaligned<std::uint16_t>(bytes));
    case Format::bfloat16: return std::bit_cast<float>(std::uint32_t{load_unaligned<std::uint16_t>(bytes)} << 16);
    case Format::float32: return load_unaligned<float>(bytes);
    case Format::float64: return load_unaligned<double>(bytes);
  }
  // clang-format on
  return 0;
}

std::string number_text(Number value, Format format) {
  if (std::isnan(value)) return "NaN";
  if (format == Format::float64) return shortest_text(static_cast<double>(value));
  if (is_floating(format)) return shortest_text(static_cast<float>(value));
  return value < 0 ? shortest_text(static_cast<std::int64_t>(value))
                   : shortest_text(static_cast<std::uint64_t>(value));
}

std::optional<Format> format_of_type(std::string_view type) {
  // clang-format off
  static const std::map<std::string_view, Format> formats{
      {"bool", Format::uint8}, {"char", Format::int8}, {"signed char", Format::int8},
      {"unsigned char", Format::uint8}, {"uchar", Format::uint8},
      {"short", Format::int16}, {"unsigned short", Format::uint16}, {"ushort", Format::uint16},
      {"int", Format::int32}, {"unsigned int", Format::uint32}, {"uint", Format::uint32},
      {"long", Format::int64}, {"long long", Format::int64}, {"longlong", Format::int64},
      {"unsigned long", Format::uint64}, {"unsigned long long", Format::uint64},
      {"ulong", Format::uint64}, {"ulonglong", Format::uint64},
      {"__half", Format::half}, {"__nv_bfloat16", Format::bfloat16},
      {"float", Format::float32}, {"double", Format::float64}};
  // clang-format on
  const bool may_be_vector = !type.empty() && type.back() >= '1' && type.back() <= '4';
  const auto found = formats.find(may_be_vector ? type.substr(0, type.size() - 1) : type);
  return found != formats.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace gpuharness::values
