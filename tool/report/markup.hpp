#pragma once

#include <string>
#include <string_view>

/// Users' text, made safe for each language that a report is written in.
namespace gpuharness::report {

/// For an attribute or an element. Characters that XML cannot hold are spelled out, and so are line
/// ends and tabs unless `keep_lines`.
std::string xml_escape(std::string_view text, bool keep_lines = false);

/// A code span. No renderer makes links or mentions in one.
std::string markdown_code(std::string_view text);

/// Markdown made safe for a table's cell.
std::string markdown_cell(std::string_view markdown);

/// A fenced block that no text can close.
std::string markdown_block(std::string_view text);

}  // namespace gpuharness::report
