#include "tool/results/source_file.hpp"

#include <algorithm>
#include <fstream>

namespace gpuharness::results {
namespace {

bool is_source_file(const os::Path& file) {
  constexpr std::uintmax_t largest_bytes = 16 << 20;
  static const os::Strings extensions =
      os::split(".cu .cuh .c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .inl .ipp .tpp .inc", " ");
  const std::string extension = os::lower(file.extension().string());
  if (std::find(extensions.begin(), extensions.end(), extension) == extensions.end()) return false;
  std::error_code error;
  return is_regular_file(file, error) && file_size(file, error) < largest_bytes;
}

}  // namespace

os::Strings source_lines(const os::Path& file) {
  os::Strings lines;
  if (!is_source_file(file)) return lines;
  std::ifstream source(file);
  for (std::string text; std::getline(source, text);) {
    if (text.ends_with('\r')) text.pop_back();
    lines.push_back(os::shorten(text, 200));
  }
  return lines;
}

}  // namespace gpuharness::results
