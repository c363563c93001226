#include "common/debuginfo/source_parameters.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace gpuharness::debuginfo {
namespace {

struct SourceToken {
  std::string_view text;
  std::uint32_t line;
};

bool is_word_letter(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
         static_cast<unsigned char>(c) >= 0x80;
}

/// The length of the word, comment, literal or single character with which `text` begins.
std::size_t token_length(std::string_view text) {
  std::size_t end = 1;
  if (text.starts_with("//")) {
    end = text.find('\n');
  } else if (text.starts_with("/*")) {
    end = std::min(text.find("*/", 2), text.size()) + 2;
  } else if (text[0] == '"') {
    while (end < text.size() && text[end] != '"' && text[end] != '\n')
      end += text[end] == '\\' ? 2 : 1;
    ++end;
  } else if (is_word_letter(text[0])) {
    end = std::find_if_not(text.begin(), text.end(), is_word_letter) - text.begin();
  }
  return std::min(end, text.size());
}

/// The tokens from line `first` to line `last`, without comments and space.
std::vector<SourceToken> source_tokens(std::string_view text, std::uint64_t first,
                                       std::uint64_t last) {
  std::vector<SourceToken> tokens;
  for (std::uint32_t line = 1; !text.empty() && line <= last;) {
    const std::string_view token = text.substr(0, token_length(text));
    const bool is_blank = static_cast<unsigned char>(token[0]) <= ' ' || token.starts_with("//") ||
                          token.starts_with("/*");
    if (!is_blank && line >= first) tokens.push_back({token, line});
    line += std::count(token.begin(), token.end(), '\n');
    text.remove_prefix(token.size());
  }
  return tokens;
}

/// How a character changes the depth of brackets.
int nesting_of(char c) {
  if (std::string_view("(<[{").find(c) != std::string_view::npos) return 1;
  return std::string_view(")>]}").find(c) != std::string_view::npos ? -1 : 0;
}

/// Gives "k" for "void ns::k<int>(int*)".
std::string_view plain_function_name(std::string_view signature) {
  std::size_t end = signature.size();
  for (int depth = 0; end > 0 && (depth != 0 || !is_word_letter(signature[end - 1])); --end)
    depth += nesting_of(signature[end - 1]);
  std::size_t begin = end;
  while (begin > 0 && is_word_letter(signature[begin - 1])) --begin;
  return signature.substr(begin, end - begin);
}

/// `words` are the tokens of one parameter outside any brackets. The last is its name if a type
/// comes before it.
std::string declared_name(std::vector<std::string_view> words) {
  const auto is_among = [](std::string_view word, std::string_view list) {
    return list.find(" " + std::string(word) + " ") != std::string_view::npos;
  };
  words.erase(std::find(words.begin(), words.end(), "="), words.end());
  std::erase_if(words, [&](std::string_view word) {
    return is_among(
        word,
        " const volatile __restrict__ __restrict __grid_constant__ __attribute__ struct "
        "class enum typename ");
  });
  const bool has_name = words.size() >= 2 && is_word_letter(words.back()[0]) &&
                        words[words.size() - 2] != ":" &&
                        !is_among(words.back(), " char short int long double signed unsigned ");
  return has_name ? std::string(words.back()) : "";
}

/// `tokens` begin after the list's opening parenthesis.
std::optional<os::Strings> names_in_list(std::span<const SourceToken> tokens) {
  os::Strings names;
  std::vector<std::string_view> words;
  int depth = 0;
  for (const auto& [text, line] : tokens) {
    if (text == "#" || (depth == 0 && text == "." && !words.empty() && words.back() == ".")) break;
    const int change = nesting_of(text[0]);
    depth += change;
    if (depth < 0 || (depth == 0 && text == ",")) {
      if (!words.empty() && words != std::vector<std::string_view>{"void"})
        names.push_back(declared_name(words));
      if (depth < 0) return text == ")" ? std::optional(names) : std::nullopt;
      words.clear();
    } else if (depth == 0 && change == 0) {
      words.push_back(text);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<os::Strings> parameter_names_in_source(std::string_view source, std::uint32_t line,
                                                     std::string_view signature) {
  constexpr std::uint32_t lines_around = 3;
  constexpr std::uint64_t longest_list = 200;
  const std::string_view name = plain_function_name(signature);
  const auto tokens =
      source_tokens(source, line - std::min(line, lines_around), line + longest_list);
  // An overload may stand a line away, so the nearest declaration is taken.
  std::optional<std::size_t> nearest;
  std::uint32_t least_distance = lines_around + 1;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    const std::uint32_t distance = std::max(tokens[i].line, line) - std::min(tokens[i].line, line);
    if (tokens[i].text != name || tokens[i + 1].text != "(" || distance >= least_distance) continue;
    nearest = i;
    least_distance = distance;
  }
  return nearest ? names_in_list(std::span(tokens).subspan(*nearest + 2)) : std::nullopt;
}

}  // namespace gpuharness::debuginfo
