#include "debughooks/element_types.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "common/os/text.hpp"

namespace gpuharness::debughooks {
namespace {

struct FloatFormat {
  std::size_t bytes;
  std::uint64_t exponent_mask;

  std::uint64_t bits_at(std::string_view buffer, std::size_t offset) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, buffer.data() + offset, bytes);
    return bits;
  }
  /// The fraction is all bits below the exponent's lowest.
  std::uint64_t fraction_mask() const { return (exponent_mask & -exponent_mask) - 1; }
};

std::optional<FloatFormat> float_format(std::string type) {
  if (type.starts_with("__nv_bfloat16")) return FloatFormat{2, 0x7f80};
  if (!type.empty() && type.back() >= '1' && type.back() <= '4') type.pop_back();
  if (type == "float") return FloatFormat{4, 0x7f80'0000};
  if (type == "double") return FloatFormat{8, 0x7ff0'0000'0000'0000};
  if (type == "__half") return FloatFormat{2, 0x7c00};
  return std::nullopt;
}

bool is_integer(const std::string& type) {
  const auto words = os::split(type, " 1234");
  return !words.empty() && std::all_of(words.begin(), words.end(), [](const std::string& word) {
    return std::string_view(" bool char short int long signed unsigned uchar ushort uint ulong ")
               .find(" " + word + " ") != std::string_view::npos;
  });
}

}  // namespace

bool is_known_element_type(const std::string& type) {
  return float_format(type).has_value() || is_integer(type);
}

std::optional<std::string> first_new_non_finite(std::string_view before, std::string_view after,
                                                const std::string& type) {
  const auto format = float_format(type);
  if (!format) return std::nullopt;
  for (std::size_t at = 0; at + format->bytes <= after.size(); at += format->bytes) {
    const std::uint64_t bits = format->bits_at(after, at);
    const bool is_finite = (bits & format->exponent_mask) != format->exponent_mask;
    if (is_finite || bits == format->bits_at(before, at)) continue;
    const bool is_nan = (bits & format->fraction_mask()) != 0;
    return (is_nan ? "a NaN to element " : "an infinity to element ") +
           std::to_string(at / format->bytes);
  }
  return std::nullopt;
}

}  // namespace gpuharness::debughooks
