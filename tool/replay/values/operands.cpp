#include "tool/replay/values/operands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "common/os/signature.hpp"
#include "common/os/text.hpp"
#include "tool/support/pattern.hpp"

namespace gpuharness::replay {
namespace {

using Text = std::string_view;
using Operands = std::vector<Operand>;

/// Removes everything up to and including `marker` from `text`, and gives what came before it.
std::optional<Text> take_through(Text& text, Text marker) {
  const std::size_t at = text.find(marker);
  if (at == Text::npos) return std::nullopt;
  const Text before = text.substr(0, at);
  text.remove_prefix(at + marker.size());
  return before;
}

bool take_prefix(Text& text, Text prefix) {
  return text.starts_with(prefix) && take_through(text, prefix);
}

Text take_line(Text& text) {
  const auto line = take_through(text, "\n");
  return line ? *line : std::exchange(text, {});
}

std::optional<PrintedNumber> number_after(Text text, Text marker) {
  return take_through(text, marker) ? take_number(text) : std::nullopt;
}

/// A literal is not printed a second time, and may have a suffix that take_number() refuses.
std::optional<PrintedNumber> literal_in(Text expression) {
  if (!expression.starts_with('f'))
    expression = expression.substr(0, expression.find_last_not_of("fFuUlL") + 1);
  const auto number = take_number(expression);
  // A variable may be called "nan" or "inf".
  return expression.empty() && number && std::isfinite(number->value) ? number : std::nullopt;
}

/// One printed value of any shape.
struct Printed {
  std::vector<PrintedNumber> numbers;
  bool is_container = false;
  std::size_t object_bytes = 0;
};

/// Reads "4-byte object <01-00 00-40>" as words that are as wide as its size allows, up to 4 bytes.
Printed take_object(Text& text) {
  Text rest = text;
  const auto size = os::to_unsigned(take_through(rest, "-byte object <").value_or(""));
  const auto dump = take_through(rest, ">");
  if (!size || !dump) return {};
  const std::string bytes = os::from_hex(os::join(os::split(*dump, " -"), ""));
  if (bytes.size() != *size) return {};  // The middle of a large object is left out.
  text = rest;
  const std::size_t width = std::gcd(bytes.size(), 4);
  Printed object{.object_bytes = bytes.size()};
  for (std::size_t at = 0; at < bytes.size(); at += width) {
    std::uint32_t word = 0;
    bytes.copy(reinterpret_cast<char*>(&word), width, at);
    object.numbers.push_back({static_cast<values::Number>(word), 0, true, width,
                              fmt::format("{:#0{}x}", word, 2 + 2 * width)});
  }
  return object;
}

/// An object of one word, such as a half, counts as a number.
std::optional<PrintedNumber> take_element(Text& text) {
  const Printed object = take_object(text);
  if (object.numbers.size() == 1) return object.numbers[0];
  return object.numbers.empty() ? take_number(text) : std::nullopt;
}

Printed take_printed(Text& text) {
  if (Printed object = take_object(text); object.object_bytes != 0) return object;
  Printed printed{.is_container = take_prefix(text, "{ ")};
  do {
    const auto number = take_element(text);
    if (!number) break;
    printed.numbers.push_back(*number);
  } while (printed.is_container && take_prefix(text, ", "));
  return printed;
}

std::vector<std::uint64_t> whole_numbers_in(Text text) {
  std::string digits(text.substr(0, 2000));
  std::replace_if(
      digits.begin(), digits.end(), [](char c) { return c < '0' || c > '9'; }, ' ');
  std::vector<std::uint64_t> numbers;
  for (const auto& word : os::split(digits, " ")) {
    if (const auto number = os::to_unsigned(word)) numbers.push_back(*number);
  }
  return numbers;
}

Operand operand_of(const Printed& own, Text context, Text remark) {
  Operand operand{.start = own.numbers,
                  .object_bytes = own.object_bytes,
                  .context = std::string(context),
                  .mentioned = whole_numbers_in(remark)};
  if (!own.is_container && own.numbers.size() == 1) operand.index = 0;
  return operand;
}

/// Finds the first value of `operand` that differs from those in `other`, if it was printed.
void compare_with(Text other, Operand& operand) {
  const std::vector<PrintedNumber> others = take_printed(other).numbers;
  const auto is_same = [](const auto& a, const auto& b) { return a.text == b.text; };
  const auto& own = operand.start;
  const auto [mine, theirs] =
      std::mismatch(own.begin(), own.end(), others.begin(), others.end(), is_same);
  if (!operand.index && mine != own.end() && theirs != others.end())
    operand.index = mine - own.begin();
  if (operand.index && *operand.index < others.size()) operand.expected = others[*operand.index];
}

struct Side {
  Text expression;
  Text printed;
};

/// `relation` is empty for equality and nearness. `tolerance` only becomes part of the context.
Operands both_sides(const std::array<Side, 2>& sides, Text relation, Text tolerance, Text remark) {
  Operands operands;
  for (const int side : {0, 1}) {
    Text text = sides[side].printed;
    const Side& other = sides[1 - side];
    if (text == sides[side].expression || literal_in(sides[side].expression)) continue;
    Operand operand = operand_of(take_printed(text),
                                 std::string(other.printed) + " " + std::string(tolerance), remark);
    operand.side = side;
    if (relation.empty()) {
      compare_with(other.printed, operand);
    } else {
      std::string own_relation(relation);
      if (side == 1 && relation != "!=") own_relation[0] = relation[0] == '<' ? '>' : '<';
      operand.should_be_greater = own_relation[0] == '>';
      operand.expectation = "a value " + own_relation + " " + std::string(other.printed);
    }
    operands.push_back(std::move(operand));
  }
  return operands;
}

Operands of_equality(Text text) {
  std::array<Side, 2> sides;
  for (Side& side : sides) {
    if (!take_prefix(text, "  ")) return {};
    side.printed = side.expression = take_line(text);
    if (take_prefix(text, "    Which is: ")) side.printed = take_line(text);
  }
  return both_sides(sides, "", "", text);
}

Operands of_nearness(Text text) {
  take_line(text);
  std::array<Side, 3> lines;
  for (Side& side : lines) {
    side.expression = take_through(text, " evaluates to ").value_or("");
    const Text line = take_line(text);
    side.printed = line.substr(0, std::min(line.find_first_of(", "), line.size() - 1));
  }
  return both_sides({lines[0], lines[1]}, "", lines[2].printed, text);
}

/// Reads "a) < (b), actual: 1 vs 2".
Operands of_ordering(Text text) {
  Text line = take_line(text);
  for (const Text relation : {"<", "<=", ">", ">=", "!="}) {
    const auto left = take_through(line, ") " + std::string(relation) + " (");
    if (!left) continue;
    const Text right = take_through(line, "), actual: ").value_or("");
    const Text printed = take_through(line, " vs ").value_or("");
    return both_sides({Side{*left, printed}, Side{right, line}}, relation, "", text);
  }
  return {};
}

/// `wanted` is a matcher's description of itself, such as "is equal to 4".
void expect_as_described(Text wanted, Operand& operand) {
  wanted = take_line(wanted);
  if (wanted.ends_with(',')) wanted.remove_suffix(1);
  if (wanted == "true" || wanted == "false") {
    operand.expected = take_number(wanted);
  } else if (take_prefix(wanted, "is equal to ") || take_prefix(wanted, "is approximately ")) {
    operand.expected = take_element(wanted);
  } else if (wanted.starts_with("is")) {
    operand.expectation = "a value that " + os::shorten(wanted, 80);
  }
}

void find_rejected_element(Text wanted, Text explanation, Operand& operand) {
  if (take_through(explanation, "where the value pair (")) {
    operand.value = take_element(explanation);
    if (take_prefix(explanation, ", ")) operand.expected = take_element(explanation);
    if (const auto index = number_after(explanation, ") at index #")) operand.index = index->value;
  } else if (take_through(explanation, "whose element #")) {
    const auto index = take_number(explanation).value_or(PrintedNumber{});
    operand.index = index.value;
    if (take_prefix(explanation, " (")) operand.value = take_element(explanation);
    if (take_prefix(wanted, "only contains elements that ") ||
        take_prefix(wanted, "has 1 element that ") ||
        take_through(wanted, "\nelement #" + index.text + " ")) {
      expect_as_described(wanted, operand);
    }
  } else if (take_prefix(wanted, "equals ") || take_prefix(wanted, "is equal to ")) {
    compare_with(wanted, operand);
  }
}

/// gpuharness's own matchers for device arrays name the first element that differs.
Operands of_device_array(Text text) {
  const auto index = take_number(text);
  if (!index || !take_prefix(text, ", which is ")) return {};
  const Printed value = take_printed(text);
  const auto expected = number_after(text, " and should be ");
  if (!expected) return {};
  Operand operand = operand_of(value, index->text + " " + expected->text, index->text);
  operand.expected = expected;
  return {operand};
}

/// EXPECT_TRUE prints "Actual" before "Expected", and a matcher prints them the other way round.
Operands of_matcher(Text text) {
  if (Text rest = text; take_through(rest, "the first is element ")) return of_device_array(rest);
  // The truth of a compound condition is not that of any one value.
  const Text expression = text.substr(0, text.find('\n'));
  if (expression.find("||") != Text::npos || expression.find("&&") != Text::npos) return {};
  Text wanted = text;
  if (!take_through(wanted, "\nExpected: ") || !take_through(text, "\n  Actual: ")) return {};
  wanted = take_through(wanted, "\n  Actual: ").value_or(wanted.substr(0, wanted.find('\n')));
  Text line = take_line(text);
  const Printed actual = take_printed(line);
  Operand operand = operand_of(actual, wanted, text);
  if (actual.is_container) {
    find_rejected_element(wanted, line, operand);
  } else if (actual.numbers.size() > 1 && take_prefix(wanted, "is equal to ")) {
    compare_with(wanted, operand);
  } else {
    expect_as_described(wanted, operand);
  }
  operand.should_be_greater = operand.expectation.starts_with("a value that is >");
  return {operand};
}

/// Catch2 follows a large integer with its hexadecimal form, and a float with an f.
std::string without_decoration(Text printed) {
  static const support::Pattern hexadecimal(R"( \(0x[0-9a-f]+\))");
  static const support::Pattern float_suffix(R"(([0-9])f)");
  std::string text = os::trim(printed.substr(0, 4000));
  while (const auto found = hexadecimal.search(text)) text = found->before + found->after;
  while (const auto found = float_suffix.search(text))
    text = found->before + found->groups[1] + found->after;
  return text;
}

/// Reads a comparison as Catch2 and pytest print it: once as written, and once with its values.
Operands of_comparison(Text written, Text expanded) {
  const std::string values = os::join(os::split(expanded, "\n"), " ");
  for (const std::string relation : {"==", "<", "<=", ">", ">=", "!="}) {
    Text right = values;
    const auto left = take_through(right, " " + relation + " ");
    if (!left) continue;
    const Text written_left = take_through(written, " " + relation + " ").value_or("");
    if (take_prefix(right, "Approx( ")) right = right.substr(0, right.find(' '));
    const std::array printed{without_decoration(*left), without_decoration(right)};
    return both_sides({Side{written_left, printed[0]}, Side{written, printed[1]}},
                      relation == "==" ? "" : relation, "", "");
  }
  return {};
}

Operands of_any_assertion(Text message) {
  take_prefix(message, "AssertionError: ");
  if (take_prefix(message, "assert ")) return of_comparison("", take_line(message));
  if (Text written = message; take_through(written, "( ")) {
    Text expanded = written;
    if (const auto expression = take_through(expanded, " )\nwith expansion:\n  "))
      return of_comparison(*expression, expanded);
  }
  if (take_prefix(message, "Expected equality of these values:\n")) return of_equality(message);
  if (take_prefix(message, "The difference between ")) return of_nearness(message);
  if (take_prefix(message, "Expected: (")) return of_ordering(message);
  return message.starts_with("Value of: ") ? of_matcher(message) : Operands{};
}

}  // namespace

std::vector<Operand> operands_in(std::string_view message) {
  Operands operands = of_any_assertion(message);
  std::erase_if(operands, [](const Operand& operand) { return operand.start.empty(); });
  for (Operand& operand : operands) {
    if (!operand.value && operand.index && *operand.index < operand.start.size())
      operand.value = operand.start[*operand.index];
  }
  return operands;
}

}  // namespace gpuharness::replay
