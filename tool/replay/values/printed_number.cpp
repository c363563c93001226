#include "tool/replay/values/printed_number.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

namespace gpuharness::replay {
namespace {

using values::Number;

/// A stream prints six significant digits or more, and leaves out the zeros at their end. A number
/// with nine or fewer may also have been rounded to a float on the host.
Number rounding_of(Number value, std::string_view text) {
  text = text.substr(0, text.find('e'));
  text.remove_prefix(std::min(text.find_first_of("123456789"), text.size()));
  if (text.empty() || !std::isfinite(value)) return 0;
  const auto digits = std::count_if(text.begin(), text.end(), [](char c) { return c != '.'; });
  const Number exponent = std::floor(std::log10(std::fabs(value)));
  const Number last_place = std::pow(Number{10}, exponent + 1 - std::max<Number>(digits, 6));
  return 0.51L * last_place + (digits <= 9 ? 6e-8L * std::fabs(value) : 0);
}

std::optional<PrintedNumber> take_decimal(std::string_view& text) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) return std::nullopt;
  const std::string_view digits(text.data(), end);
  const std::string_view rest = text.substr(digits.size());
  // An address, or a word such as "info", is no number.
  if (!rest.empty() && std::isalnum(static_cast<unsigned char>(rest[0])) != 0) return std::nullopt;
  text = rest;
  const bool is_whole = digits.find_first_not_of("-0123456789") == std::string_view::npos;
  return PrintedNumber{value, rounding_of(value, digits), is_whole, 0, std::string(digits)};
}

/// GoogleTest adds the code of every character but the null one.
std::optional<PrintedNumber> take_character(std::string_view& text) {
  if (text.starts_with("'\\0'")) {
    text.remove_prefix(4);
    return PrintedNumber{0, 0, true, 1, "0"};
  }
  const std::size_t code = text.substr(0, 10).find("' (", 2);
  const std::size_t end = text.find(')', code);
  if (end == std::string_view::npos) return std::nullopt;
  std::string_view digits = text.substr(code + 3);
  auto number = take_decimal(digits);
  if (!number) return std::nullopt;
  number->width = 1;
  text.remove_prefix(end + 1);
  return number;
}

std::string bytes_of_bits(std::uint64_t bits, std::size_t width) {
  return {reinterpret_cast<const char*>(&bits), width};
}

/// The first bit pattern of a positive number whose value `is_reached` accepts. Such patterns rise
/// with their values, and the NaNs come after infinity.
std::uint64_t first_bits(values::Format format, const auto& is_reached) {
  std::uint64_t low = 0;
  std::uint64_t high = std::uint64_t{1} << (8 * values::width_of(format) - 1);
  while (low < high) {
    const std::uint64_t middle = low + (high - low) / 2;
    const Number value = values::read_number(reinterpret_cast<const char*>(&middle), format);
    if (std::isnan(value) || is_reached(value)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace

std::optional<PrintedNumber> take_number(std::string_view& text) {
  for (const std::string_view word : {"false", "true"}) {
    if (!text.starts_with(word)) continue;
    text.remove_prefix(word.size());
    return PrintedNumber{word == "true" ? 1.0L : 0.0L, 0, true, 1, std::string(word)};
  }
  return text.starts_with('\'') ? take_character(text) : take_decimal(text);
}

std::optional<BitPattern> BitPattern::of(const PrintedNumber& number, values::Format format) {
  BitPattern pattern;
  pattern.width_ = values::width_of(format);
  const std::uint64_t sign_bit = std::uint64_t{1} << (8 * pattern.width_ - 1);
  pattern.mask_ = sign_bit | (sign_bit - 1);
  if (number.width != 0 && (number.width != pattern.width_ || values::is_floating(format)))
    return std::nullopt;

  if (!values::is_floating(format)) {
    // Only an integer that was converted to floating point is printed with an exponent.
    const bool is_converted = number.text.find("e+") != std::string::npos;
    if (!number.is_whole && !is_converted) return std::nullopt;
    const Number slack = is_converted ? std::floor(number.rounding) : 0;
    const Number lowest = std::round(number.value) - slack;
    if (lowest < -static_cast<Number>(sign_bit) || lowest > pattern.mask_) return std::nullopt;
    pattern.lowest_ = lowest < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(lowest))
                                 : static_cast<std::uint64_t>(lowest);
    pattern.span_ = static_cast<std::uint64_t>(2 * slack);
    return pattern;
  }

  const Number size = std::fabs(number.value);
  const auto begin = first_bits(format, [&](Number x) { return x >= size - number.rounding; });
  const auto end = std::isnan(size)
                       ? sign_bit
                       : first_bits(format, [&](Number x) { return x > size + number.rounding; });
  if (begin == end) return std::nullopt;
  if (size == 0 || std::isnan(size)) pattern.mask_ = sign_bit - 1;  // Either sign will do.
  pattern.lowest_ = begin | (number.value < 0 ? sign_bit : 0);
  pattern.span_ = end - 1 - begin;
  return pattern;
}

std::string BitPattern::example() const { return bytes_of_bits(lowest_ + span_ / 2, width_); }

std::string nudged(std::string_view bytes, std::int64_t steps) {
  std::uint64_t bits = 0;
  bytes.copy(reinterpret_cast<char*>(&bits), sizeof bits);
  return bytes_of_bits(bits + static_cast<std::uint64_t>(steps), bytes.size());
}

}  // namespace gpuharness::replay
