// Only the start and the end of a trace are checked, since parsing every trace would take longer
// than all the rest of a report.

#include "tool/results/trace_reader.hpp"

#include "common/os/text.hpp"
#include "tool/results/gzip.hpp"

namespace gpuharness::results {
namespace {

std::string_view last_trace_bytes(std::string_view text) {
  constexpr std::size_t enough_to_check = 8;
  return text.substr(text.size() - std::min(text.size(), enough_to_check));
}

void check_trace_start(const os::Path& file, std::string_view start) {
  // A file that is too short to hold the first key is reported as cut short.
  constexpr std::size_t bytes_through_first_key = 20;
  if (start.size() < bytes_through_first_key) return;
  if (start.substr(0, 64).find(R"("displayTimeUnit")") == std::string_view::npos) {
    throw std::runtime_error("cannot read " + file.string() + ": it is not a gpuharness trace");
  }
}

/// Version control or an editor may have changed the line ends.
void check_trace_end(const os::Path& file, std::string_view end) {
  if (end.ends_with("}\n") || end.ends_with("}\r\n") || os::trim(end).ends_with("]}")) return;
  throw std::runtime_error("cannot read " + file.string() + ": it is cut short");
}

void check_gzipped_trace(const os::Path& file) {
  constexpr std::uint64_t largest_text_bytes = 8ULL << 30;
  std::uint64_t text_bytes = 0;
  std::string latest_text;
  read_decompressed(file, [&](std::string_view piece) {
    if (text_bytes == 0) check_trace_start(file, piece);
    latest_text = std::string(last_trace_bytes(latest_text)).append(piece);
    text_bytes += piece.size();
    if (text_bytes > largest_text_bytes) {
      throw std::runtime_error(file.string() + " unpacks to more than 8 GiB");
    }
  });
  check_trace_end(file, latest_text);
}

}  // namespace

std::string read_trace_file(const os::Path& file) {
  constexpr std::size_t largest_file_bytes = 256 << 20;
  std::string bytes = os::read_file(file, largest_file_bytes);
  if (file.extension() == ".gz") {
    check_gzipped_trace(file);
  } else {
    check_trace_start(file, bytes);
    check_trace_end(file, last_trace_bytes(bytes));
  }
  return bytes;
}

}  // namespace gpuharness::results
