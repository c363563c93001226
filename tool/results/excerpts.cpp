#include "tool/results/excerpts.hpp"

#include <algorithm>

#include "tool/results/source_file.hpp"

namespace gpuharness::results {
namespace {

/// Adds nothing if the result has `most_excerpts` already.
void add_excerpt(Result& result, const std::string& file, std::uint32_t line,
                 std::size_t most_excerpts = 8) {
  constexpr std::uint32_t lines_around = 3;
  const auto shows_line = [&](const Excerpt& excerpt) {
    return excerpt.file == file && line >= excerpt.first_line &&
           line - excerpt.first_line < excerpt.lines.size();
  };
  auto& excerpts = result.sources;
  if (line == 0 || excerpts.size() >= most_excerpts) return;
  if (std::any_of(excerpts.begin(), excerpts.end(), shows_line)) return;
  const os::Strings source = source_lines(os::Path(result.invocation.directory) / file);
  Excerpt excerpt{.file = file, .first_line = line > lines_around ? line - lines_around : 1};
  for (std::size_t n = excerpt.first_line; n <= line + lines_around && n <= source.size(); ++n)
    excerpt.lines.push_back(source[n - 1]);
  // The file may have become shorter since the program was built.
  if (shows_line(excerpt)) excerpts.push_back(std::move(excerpt));
}

}  // namespace

void add_excerpts(Result& result) {
  if (!result.went_wrong()) return;
  // An explanation is added to a stored result, whose failures may have taken all the usual room.
  constexpr std::size_t most_with_explanations = 16;
  for (const auto& finding : result.findings) {
    if (!analysis::is_explanation(finding)) continue;
    add_excerpt(result, finding.file, finding.line, most_with_explanations);
  }
  if (result.fault) add_excerpt(result, result.fault->file, result.fault->line);
  for (const auto& failure : result.failures) add_excerpt(result, failure.file, failure.line);
  for (const auto& finding : result.findings) add_excerpt(result, finding.file, finding.line);
}

}  // namespace gpuharness::results
