#include "tool/results/excerpts.hpp"

#include <algorithm>
#include <fstream>

namespace gpuharness::results {
namespace {

/// ADD_FAILURE_AT may name a data or configuration file. Such a file might hold secrets, and must
/// not be copied into a result.
bool is_source_file(const os::Path& file) {
  constexpr std::uintmax_t largest_bytes = 16 << 20;
  static const os::Strings extensions =
      os::split(".cu .cuh .c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .inl .ipp .tpp .inc", " ");
  const std::string extension = os::lower(file.extension().string());
  if (std::find(extensions.begin(), extensions.end(), extension) == extensions.end()) return false;
  std::error_code error;
  return is_regular_file(file, error) && file_size(file, error) < largest_bytes;
}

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
  const os::Path path = os::Path(result.invocation.directory) / file;
  if (!is_source_file(path)) return;

  Excerpt excerpt{.file = file, .first_line = line > lines_around ? line - lines_around : 1};
  std::ifstream source(path);
  std::string text;
  for (std::uint32_t n = 1; n <= line + lines_around && std::getline(source, text); ++n) {
    if (text.ends_with('\r')) text.pop_back();
    if (n >= excerpt.first_line) excerpt.lines.push_back(os::shorten(text, 200));
  }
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
