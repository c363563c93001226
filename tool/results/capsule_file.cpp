#include "tool/results/capsule_file.hpp"

#include <fmt/format.h>

#include "common/capsule/encoding.hpp"
#include "common/os/text.hpp"
#include "tool/results/gzip.hpp"

namespace gpuharness::results {
namespace {

constexpr std::string_view capsule_mark = "gpuharness capsule ";

/// Gives the size of the first line, with its line feed.
std::size_t check_capsule_header(const os::Path& file) {
  constexpr std::size_t longest_header = 48;
  constexpr std::string_view gzip_mark = "\x1f\x8b";
  os::open_file(file, O_RDONLY | O_NONBLOCK);  // It throws if the file cannot be read.
  if (!is_regular_file(file)) throw std::runtime_error(file.string() + " is not a plain file");
  const debuginfo::MappedFile mapped(file);
  const std::string_view start = mapped.content().substr(0, longest_header);
  if (!start.starts_with(capsule_mark)) {
    throw std::runtime_error(file.string() + " is not a capsule, such as gpuharness extract makes");
  }
  const std::size_t end = std::min(start.find('\n'), start.size());
  const auto format = os::to_unsigned(start.substr(0, end).substr(capsule_mark.size()));
  if (format && *format != capsule::format) {
    throw std::runtime_error(
        fmt::format("{} has capsule format {}, and this gpuharness reads format {}", file.string(),
                    *format, capsule::format));
  }
  if (!format || end == start.size() || !start.substr(end + 1).starts_with(gzip_mark))
    throw std::runtime_error("cannot read " + file.string() + ": it is cut short or damaged");
  return end + 1;
}

}  // namespace

bool is_capsule_file(const os::Path& file) {
  std::error_code error;
  if (!is_regular_file(file, error)) return false;
  return file.extension() == ".capsule" ||
         debuginfo::MappedFile(file).content().starts_with(capsule_mark);
}

std::string capsule_file_content(capsule::Capsule capsule) {
  std::string content = gzip(capsule::encode(std::move(capsule)));
  return content.insert(0, fmt::format("{}{}\n", capsule_mark, capsule::format));
}

OpenedCapsule::OpenedCapsule(const os::Path& file) {
  unpack(file, check_capsule_header(file));
  try {
    capsule_ = capsule::decode(mapped_.emplace(encoded_file()).content());
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(file.string() + " is damaged: " + error.what());
  }
}

void OpenedCapsule::unpack(const os::Path& file, std::size_t offset) const {
  const os::Fd output = os::open_file(encoded_file(), O_WRONLY | O_CREAT);
  std::uint64_t bytes = 0;
  const auto append = [&](std::string_view piece) {
    if ((bytes += piece.size()) > capsule::largest_encoding) {
      throw std::runtime_error(fmt::format("{} holds more than the {} MiB that a capsule may",
                                           file.string(), capsule::largest_content >> 20));
    }
    if (!os::write_all(output.get(), piece))
      os::throw_errno("cannot unpack " + file.string() + " in " + scratch_.path().string());
  };
  read_decompressed(file, append, offset);
}

}  // namespace gpuharness::results
