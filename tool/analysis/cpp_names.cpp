#include "tool/analysis/cpp_names.hpp"

#include <algorithm>

namespace gpuharness::analysis {
namespace {

/// Whether the character at `at` belongs to an operator, as in "enable_if<(2)<(3), void>".
bool is_in_comparison(std::string_view text, std::size_t at) {
  if (at == 0) return false;
  const std::string_view around = text.substr(at - 1);
  return around.starts_with(")<(") || around.starts_with(")<<(") || around.starts_with("<<(") ||
         around.substr(2).starts_with('=');
}

/// Follows how deeply a scan is inside brackets. Angle brackets count only outside the other
/// kinds, because inside them "<" may be an operator.
class BracketDepth {
 public:
  void pass(std::string_view text, std::size_t at) {
    const char c = text[at];
    if (c == '(' || c == '[' || c == '{') ++others_;
    if ((c == ')' || c == ']' || c == '}') && others_ > 0) --others_;
    if (others_ > 0 || (c != '<' && c != '>') || is_in_comparison(text, at)) return;
    if (c == '<') ++angles_;
    if (c == '>' && angles_ > 0) --angles_;
  }
  bool is_outside() const { return others_ == 0 && angles_ == 0; }

 private:
  std::size_t others_ = 0;
  std::size_t angles_ = 0;
};

/// Finds each `wanted` that begins outside all brackets.
std::vector<std::size_t> find_outside_brackets(std::string_view text, std::string_view wanted) {
  std::vector<std::size_t> positions;
  BracketDepth depth;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (depth.is_outside() && text.substr(at).starts_with(wanted)) positions.push_back(at);
    depth.pass(text, at);
  }
  return positions;
}

/// Gives the size of the text if the bracket at `open` is never closed.
std::size_t closing_bracket(std::string_view text, std::size_t open) {
  BracketDepth depth;
  for (std::size_t at = open; at < text.size(); ++at) {
    depth.pass(text, at);
    if (depth.is_outside()) return at;
  }
  return text.size();
}

SplitName split_at_bracket(std::string_view text, std::size_t open) {
  const std::size_t close = closing_bracket(text, open);
  SplitName name{.head = text.substr(0, open),
                 .brackets = text[open] == '<' ? "<>" : "()",
                 .tail = text.substr(std::min(close + 1, text.size()))};
  const std::string_view list = text.substr(open + 1, close - open - 1);
  std::size_t start = 0;
  for (const std::size_t comma : find_outside_brackets(list, ", ")) {
    name.arguments.push_back(list.substr(start, comma - start));
    start = comma + 2;
  }
  if (start < list.size()) name.arguments.push_back(list.substr(start));
  return name;
}

/// Gives the ways to write a qualified name, from the shortest to the whole of it.
std::vector<std::string_view> endings_of(std::string_view name) {
  constexpr std::size_t most_namespaces = 16;
  std::vector<std::string_view> endings;
  const std::vector<std::size_t> colons = find_outside_brackets(name, "::");
  for (auto at = colons.rbegin(); at != colons.rend() && endings.size() < most_namespaces; ++at) {
    const std::string_view ending = name.substr(*at + 2);
    // A lambda has no name of its own, and GoogleTest calls the function of every case TestBody.
    if (!ending.starts_with('{') && !ending.starts_with("TestBody(")) endings.push_back(ending);
  }
  endings.push_back(name);
  return endings;
}

}  // namespace

SplitName split_type(std::string_view type) {
  const std::vector<std::size_t> lists = find_outside_brackets(type, "<");
  return lists.empty() ? SplitName{.head = type} : split_at_bracket(type, lists.front());
}

SplitName split_function(std::string_view function) {
  const std::vector<std::size_t> lists = find_outside_brackets(function, "(");
  // The parentheses in "(graph launch)" and "Memcpy HtoD (pageable)" hold no parameters.
  const bool has_parameters = function.ends_with(')') && !lists.empty() && lists.back() > 0 &&
                              function[lists.back() - 1] != ' ';
  const std::string_view name = has_parameters ? function.substr(0, lists.back()) : function;
  if (!name.ends_with('>')) {
    return has_parameters ? split_at_bracket(function, lists.back()) : SplitName{.head = function};
  }
  // Only the name of a template begins with its return type.
  const std::vector<std::size_t> spaces = find_outside_brackets(name, " ");
  return split_type(name.substr(spaces.empty() ? 0 : spaces.back() + 1));
}

std::string without_arguments(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    result += text[at];
    if (text[at] != '<' && text[at] != '(') continue;
    const std::size_t close = closing_bracket(text, at);
    if (close > at + 1) result += "...";
    at = close - 1;
  }
  return result;
}

std::map<std::string_view, std::string_view> without_needless_namespaces(
    const std::set<std::string_view>& names) {
  std::map<std::string_view, std::size_t> names_with_ending;
  for (const std::string_view name : names) {
    for (const std::string_view ending : endings_of(name)) ++names_with_ending[ending];
  }
  std::map<std::string_view, std::string_view> shortened;
  for (const std::string_view name : names) {
    const std::vector<std::string_view> endings = endings_of(name);
    const auto unique = std::find_if(endings.begin(), endings.end(), [&](std::string_view ending) {
      return names_with_ending[ending] == 1;
    });
    shortened[name] = unique != endings.end() ? *unique : name;
  }
  return shortened;
}

}  // namespace gpuharness::analysis
