#include "tool/report/markup.hpp"

#include <algorithm>

#include "common/os/text.hpp"
#include "tool/results/json_text.hpp"

namespace gpuharness::report {
namespace {

/// U+FFFE and U+FFFF are valid UTF-8, but XML does not allow them. They become U+FFFD.
void replace_noncharacters(std::string& text) {
  constexpr std::string_view replacement = "\xef\xbf\xbd";
  for (const char* noncharacter : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
    for (auto at = text.find(noncharacter); at != std::string::npos;
         at = text.find(noncharacter, at)) {
      text.replace(at, replacement.size(), replacement);
    }
  }
}

/// Gives valid UTF-8 in which control characters are spelled out.
std::string document_text(std::string_view text, bool keep_lines) {
  std::string safe;
  for (const char c : results::valid_utf8(text)) {
    if (keep_lines && (c == '\n' || c == '\t')) {
      safe += c;
    } else {
      safe += os::printable({&c, 1});
    }
  }
  replace_noncharacters(safe);
  return safe;
}

/// Gives a run of backticks that is longer than any in `text`, and at least `shortest` long.
std::string fence_for(std::string_view text, std::size_t shortest) {
  std::size_t length = shortest;
  std::size_t current_run = 0;
  for (const char c : text) {
    current_run = c == '`' ? current_run + 1 : 0;
    length = std::max(length, current_run + 1);
  }
  std::string fence(length, '`');
  return fence;
}

}  // namespace

std::string terminal_text(std::string_view text, std::size_t limit) {
  return os::printable(os::shorten(text, limit));
}

std::string xml_escape(std::string_view text, bool keep_lines) {
  std::string escaped;
  for (const char c : document_text(text, keep_lines)) {
    if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\'') {
      escaped += "&#" + std::to_string(static_cast<int>(c)) + ";";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string markdown_cell(std::string_view markdown) {
  std::string cell;
  for (const char c : markdown) {
    if (c == '|') {
      // Renderers disagree on whether a bar after two backslashes is escaped, so a space parts
      // them.
      if (cell.ends_with('\\')) cell += ' ';
      cell += '\\';
    }
    cell += c;
  }
  return cell;
}

std::string markdown_code(std::string_view text) {
  const std::string content = document_text(text, false);
  const std::string fence = fence_for(content, 1);
  // The spaces keep the fences apart from backticks in the text, and from each other.
  const char* padding = fence.size() > 1 || content.empty() ? " " : "";
  return fence + padding + content + padding + fence;
}

std::string markdown_block(std::string_view text) {
  std::string content = document_text(text, true);
  if (!content.ends_with('\n')) content += '\n';
  const std::string fence = fence_for(content, 3);
  return fence + "text\n" + content + fence + "\n";
}

}  // namespace gpuharness::report
