#pragma once

#include <string>
#include <string_view>

/// Case names and messages may hold any bytes. These functions make such text safe for each
/// language that a report is written in.
namespace gpuharness::report {

/// Cuts the text to about `limit` bytes and spells out its control characters, line ends included.
std::string terminal_text(std::string_view text, std::size_t limit);

/// Escapes text for an XML attribute or element. Characters that XML cannot hold are spelled out,
/// and so are line ends and tabs unless `keep_lines` is set.
std::string xml_escape(std::string_view text, bool keep_lines = false);

/// Wraps text in a code span, inside which no renderer makes links or mentions.
std::string markdown_code(std::string_view text);

/// Escapes the bars in Markdown, which would otherwise end a table's cell.
std::string markdown_cell(std::string_view markdown);

/// Wraps text in a fenced block that nothing in the text can close.
std::string markdown_block(std::string_view text);

}  // namespace gpuharness::report
