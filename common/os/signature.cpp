#include "common/os/signature.hpp"

#include <array>
#include <charconv>

namespace gpuharness::os {
namespace {

std::string unqualified(std::string type) {
  for (const std::string_view word : {" const", " volatile", " restrict"}) {
    for (std::size_t at = 0; (at = type.find(word)) != std::string::npos;)
      type.erase(at, word.size());
  }
  return trim(type);
}

template <class Number>
std::string read_as(std::string_view bytes, auto... base) {
  Number value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  std::array<char, 40> digits{};
  std::to_chars(digits.begin(), digits.end() - 1, value, base...);
  return digits.data();
}

}  // namespace

Strings parameter_types(std::string_view function) {
  Strings types;
  if (!function.ends_with(')')) return types;
  // The name is read from its end, because a template's arguments may hold parentheses too.
  std::size_t end = function.size() - 1;
  int depth = 0;
  for (std::size_t at = end; at-- > 0 && depth >= 0;) {
    const char c = function[at];
    if (c == ')' || c == '>' || c == ']' || c == '}') ++depth;
    if (c == '(' || c == '<' || c == '[' || c == '{') --depth;
    if ((depth < 0 || (depth == 0 && c == ',')) && end > at + 1) {
      types.insert(types.begin(), unqualified(std::string(function.substr(at + 1, end - at - 1))));
      end = at;
    }
  }
  std::erase(types, "");  // An empty parameter pack may leave a comma behind.
  return types;
}

std::string value_text(std::string_view bytes, const std::string& type) {
  if (type.ends_with('*')) return "0x" + read_as<std::uint64_t>(bytes, 16);
  if (type == "float") return read_as<float>(bytes);
  if (type == "double") return read_as<double>(bytes);
  if (type == "int") return read_as<std::int32_t>(bytes);
  if (type == "short") return read_as<std::int16_t>(bytes);
  if (type == "long" || type == "long long") return read_as<std::int64_t>(bytes);
  if (bytes.size() <= 8 && (type == "bool" || type.starts_with("unsigned ")))
    return read_as<std::uint64_t>(bytes);
  return "{" + to_hex(bytes) + "}";
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const char c : bytes) text += {digits[(c >> 4) & 15], digits[c & 15]};
  return text;
}

std::string from_hex(std::string_view digits) {
  std::string bytes;
  for (; digits.size() >= 2; digits.remove_prefix(2)) {
    unsigned value = 0;
    std::from_chars(digits.data(), digits.data() + 2, value, 16);
    bytes += static_cast<char>(value);
  }
  return bytes;
}

}  // namespace gpuharness::os
