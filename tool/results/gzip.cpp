#include "tool/results/gzip.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <memory>

namespace gpuharness::results {
namespace {

// zlib chooses the container from the sign and size of its `windowBits` argument.
constexpr int zlib_gzip_container = MAX_WBITS + 16;
constexpr int zlib_no_container = -MAX_WBITS;

std::string deflate_all(std::string_view bytes, int window_bits, int flush) {
  constexpr int default_memory_level = 8;
  constexpr std::size_t flush_marker_bytes = 16;  // deflateBound() does not allow for a flush.
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window_bits, default_memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string compressed(deflateBound(&stream, bytes.size()) + flush_marker_bytes, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(compressed.data());
  stream.avail_out = compressed.size();
  deflate(&stream, flush);
  compressed.resize(stream.total_out);
  deflateEnd(&stream);
  compressed.shrink_to_fit();
  return compressed;
}

}  // namespace

std::string gzip(std::string_view bytes) {
  return deflate_all(bytes, zlib_gzip_container, Z_FINISH);
}

std::string deflate_piece(std::string_view bytes, bool last) {
  return deflate_all(bytes, zlib_no_container, last ? Z_FINISH : Z_SYNC_FLUSH);
}

void read_decompressed(const os::Path& file, const std::function<void(std::string_view)>& receive,
                       std::size_t offset) {
  os::Fd opened = os::open_file(file, O_RDONLY);
  lseek(opened.get(), static_cast<off_t>(offset), SEEK_SET);
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> source(gzdopen(opened.release(), "rb"),
                                                             gzclose);
  if (!source) os::throw_errno("cannot open " + file.string());
  std::array<char, 64 << 10> piece;
  while (true) {
    const int count = gzread(source.get(), piece.data(), piece.size());
    if (count <= 0) break;
    receive({piece.data(), static_cast<std::size_t>(count)});
  }
  int error = Z_OK;
  gzerror(source.get(), &error);
  if (error != Z_OK) {
    throw std::runtime_error("cannot read " + file.string() + ": it is cut short or damaged");
  }
}

}  // namespace gpuharness::results
