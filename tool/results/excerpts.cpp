#include "tool/results/excerpts.hpp"

#include <algorithm>
#include <fstream>

namespace gpuharness::results {
namespace {

constexpr std::size_t most_excerpts = 8;
constexpr std::uint32_t lines_around = 3;

/// ADD_FAILURE_AT may name a data or configuration file, which might hold secrets.
bool is_source(const os::Path& file) {
  static const os::Strings kinds =
      os::split(".cu .cuh .c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .inl .ipp .tpp .inc", " ");
  std::error_code error;
  return std::count(kinds.begin(), kinds.end(), os::lower(file.extension().string())) > 0 &&
         is_regular_file(file, error) && file_size(file, error) < (16 << 20);
}

void add_excerpt(Result& result, const std::string& file, std::uint32_t line) {
  const auto holds = [&](const Excerpt& known) {
    return known.file == file && line - known.first_line < known.lines.size();
  };
  auto& all = result.sources;
  const os::Path path = os::Path(result.invocation.directory) / file;
  if (line == 0 || all.size() >= most_excerpts || std::any_of(all.begin(), all.end(), holds) ||
      !is_source(path)) {
    return;
  }
  Excerpt excerpt{file, std::max(line, lines_around + 1) - lines_around};
  std::ifstream source(path);
  std::string text;
  for (std::uint32_t n = 1; n <= line + lines_around && std::getline(source, text); ++n) {
    if (text.ends_with('\r')) text.pop_back();
    if (n >= excerpt.first_line) excerpt.lines.push_back(os::shorten(text, 200));
  }
  if (holds(excerpt)) all.push_back(std::move(excerpt));
}

}  // namespace

void add_excerpts(Result& result) {
  if (!result.went_wrong()) return;
  if (result.fault) add_excerpt(result, result.fault->file, result.fault->line);
  for (const auto& failure : result.failures) add_excerpt(result, failure.file, failure.line);
  for (const auto& finding : result.findings) add_excerpt(result, finding.file, finding.line);
}

}  // namespace gpuharness::results
