#include "tool/report/markup.hpp"

#include <algorithm>

#include "common/os/text.hpp"
#include "tool/results/result.hpp"

namespace gpuharness::report {
namespace {

std::string printable_text(std::string_view text, bool keep_lines) {
  std::string shown;
  for (const char c : results::valid_utf8(text)) {
    shown += keep_lines && (c == '\n' || c == '\t') ? std::string{c} : os::printable({&c, 1});
  }
  for (const auto* not_a_character : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
    for (auto at = shown.find(not_a_character); at != std::string::npos;
         at = shown.find(not_a_character, at)) {
      shown[at + 2] = '\xbd';
    }
  }
  return shown;
}

std::string fence_for(std::string_view text, std::size_t shortest) {
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    shortest = std::max(shortest, run + 1);
  }
  std::string fence(shortest, '`');
  return fence;
}

}  // namespace

std::string xml_escape(std::string_view text, bool keep_lines) {
  std::string escaped;
  for (const char c : printable_text(text, keep_lines)) {
    const bool special = c == '&' || c == '<' || c == '>' || c == '"' || c == '\'';
    escaped += special ? "&#" + std::to_string(static_cast<int>(c)) + ";" : std::string{c};
  }
  return escaped;
}

std::string markdown_cell(std::string_view markdown) {
  std::string cell;
  for (const char c : markdown) {
    // After a backslash, renderers disagree on whether the bar is escaped.
    if (c == '|') cell += cell.ends_with('\\') ? " \\" : "\\";
    cell += c;
  }
  return cell;
}

std::string markdown_code(std::string_view text) {
  const std::string inside = printable_text(text, false);
  const std::string fence = fence_for(inside, 1);
  const char* pad = fence.size() > 1 || inside.empty() ? " " : "";
  return fence + pad + inside + pad + fence;
}

std::string markdown_block(std::string_view text) {
  const std::string inside = printable_text(text, true);
  const std::string fence = fence_for(inside, 3);
  return fence + "text\n" + inside + (inside.ends_with('\n') ? "" : "\n") + fence + "\n";
}

}  // namespace gpuharness::report
