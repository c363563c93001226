#include "tool/results/gzip.hpp"

#include <zlib.h>

#include <array>
#include <memory>

namespace gpuharness::results {

namespace {

std::string deflated(std::string_view bytes, int window_bits, int flush) {
  constexpr std::size_t room_for_the_flush = 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string packed(deflateBound(&stream, bytes.size()) + room_for_the_flush, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, flush);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  packed.shrink_to_fit();
  return packed;
}

}  // namespace

std::string gzip(std::string_view bytes) {
  constexpr int with_gzip_header = 16;
  return deflated(bytes, MAX_WBITS + with_gzip_header, Z_FINISH);
}

std::string deflate_piece(std::string_view bytes, bool last) {
  return deflated(bytes, -MAX_WBITS, last ? Z_FINISH : Z_SYNC_FLUSH);
}

void read_unpacked(const os::Path& file, const std::function<void(std::string_view)>& take) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> source(gzopen(file.c_str(), "rbe"), gzclose);
  if (!source) os::throw_errno("cannot open " + file.string());
  std::array<char, 64 << 10> piece;
  for (int count = 0; (count = gzread(source.get(), piece.data(), piece.size())) > 0;) {
    take({piece.data(), static_cast<std::size_t>(count)});
  }
  int error = Z_OK;
  gzerror(source.get(), &error);
  if (error != Z_OK)
    throw std::runtime_error("cannot read " + file.string() + ": it is cut short or damaged");
}

}  // namespace gpuharness::results
