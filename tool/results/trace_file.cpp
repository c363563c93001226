#include "tool/results/trace_file.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <atomic>

#include "tool/results/gzip.hpp"

namespace gpuharness::results {

TraceFile::~TraceFile() {
  if (is_large()) unlink(partial_.c_str());
}

void TraceFile::write(std::string_view bytes) {
  if (error_ == 0 && !os::write_all(file_.get(), bytes)) error_ = errno;
  written_ += bytes.size();
}

/// The pieces make one gzip member, since browsers read no more than one.
void TraceFile::pack_text(bool last) {
  if (!is_large()) {
    static std::atomic<int> count{0};
    partial_ = scratch_ / ("trace-" + std::to_string(++count) + ".partial");
    file_ = os::Fd(open(partial_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!file_) error_ = errno;
    write({"\x1f\x8b\x08\0\0\0\0\0\x04\x03", 10});
  }
  const std::size_t cores = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 4U);
  while (pieces_.size() >= cores) write_oldest_piece();
  text_.resize(std::exchange(used_, 0));
  pieces_.push_back(std::async(
      std::launch::async | std::launch::deferred, [last, text = std::move(text_)]() mutable {
        const std::string own = std::move(text);
        const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(own.data()), own.size());
        return Piece{deflate_piece(own, last), static_cast<std::uint32_t>(checksum), own.size()};
      }));
  text_ = std::string(piece_bytes + (16 << 10), '\0');
}

void TraceFile::write_oldest_piece() {
  const Piece piece = pieces_.front().get();
  pieces_.pop_front();
  write(piece.packed);
  checksum_ = crc32_combine(checksum_, piece.checksum, static_cast<z_off_t>(piece.size));
  size_ += piece.size;
}

void TraceFile::commit(const os::Path& folder) {
  const os::Path path = folder / name();
  if (!is_large()) return os::write_file(path, {text_.data(), used_});
  pack_text(true);
  while (!pieces_.empty()) write_oldest_piece();
  std::string trailer;
  for (const std::uint64_t word : {std::uint64_t{checksum_}, size_}) {
    for (int shift = 0; shift < 32; shift += 8) trailer += static_cast<char>(word >> shift);
  }
  write(trailer);
  errno = error_;
  if (error_ != 0 || rename(partial_.c_str(), path.c_str()) != 0)
    os::throw_errno("cannot write " + path.string());
}

}  // namespace gpuharness::results
