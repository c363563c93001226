#include "tool/results/trace_file.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "tool/results/gzip.hpp"

namespace gpuharness::results {
namespace {

/// The header of RFC 1952 for deflate at its fastest level, on Unix, with no name and no time.
constexpr std::string_view gzip_header{"\x1f\x8b\x08\0\0\0\0\0\x04\x03", 10};

/// The CRC-32 and the length of the text, each as four bytes with the lowest first.
std::string gzip_trailer(std::uint32_t checksum, std::uint64_t text_bytes) {
  std::string trailer;
  for (const std::uint64_t word : {std::uint64_t{checksum}, text_bytes}) {
    for (int shift = 0; shift < 32; shift += 8) trailer += static_cast<char>(word >> shift);
  }
  return trailer;
}

/// At least half of the cores are left to the test process, which is still running.
std::size_t most_pieces_in_parallel() {
  static const std::size_t most = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 4U);
  return most;
}

}  // namespace

TraceFile::~TraceFile() {
  if (is_large()) unlink(temporary_path_.c_str());
}

void TraceFile::write(std::string_view bytes) {
  if (first_errno_ == 0 && !os::write_all(file_.get(), bytes)) first_errno_ = errno;
  written_bytes_ += bytes.size();
}

/// The pieces share one header and trailer, because browsers read only a file's first gzip member.
void TraceFile::start_gzip_file() {
  static std::atomic<int> files_started{0};
  temporary_path_ = scratch_ / ("trace-" + std::to_string(++files_started) + ".partial");
  file_ = os::Fd(
      open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (!file_) first_errno_ = errno;
  write(gzip_header);
}

void TraceFile::compress_buffer(bool last) {
  if (!is_large()) start_gzip_file();
  while (pending_.size() >= most_pieces_in_parallel()) write_oldest_piece();

  buffer_.resize(std::exchange(buffered_, 0));
  const auto piece = std::make_shared<Piece>();
  piece->content = std::move(buffer_);
  const auto compress_piece = [piece, last] {
    const std::string text = std::move(piece->content);
    piece->text_bytes = text.size();
    piece->checksum = crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
    piece->content = deflate_piece(text, last);
  };
  pending_.push_back({piece, support::ThreadPool::shared().submit(compress_piece)});

  constexpr std::size_t room_for_last_event = 16 << 10;
  buffer_ = std::string(piece_bytes + room_for_last_event, '\0');
}

void TraceFile::write_oldest_piece() {
  const PendingPiece oldest = std::move(pending_.front());
  pending_.pop_front();
  support::ThreadPool::shared().wait(oldest.job);
  const Piece& piece = *oldest.piece;
  write(piece.content);
  checksum_ = crc32_combine(checksum_, piece.checksum, static_cast<z_off_t>(piece.text_bytes));
  text_bytes_ += piece.text_bytes;
}

void TraceFile::commit(const os::Path& folder) {
  const os::Path path = folder / name();
  if (!is_large()) {
    os::write_file(path, {buffer_.data(), buffered_});
    return;
  }
  compress_buffer(true);
  while (!pending_.empty()) write_oldest_piece();
  write(gzip_trailer(checksum_, text_bytes_));
  errno = first_errno_;
  if (first_errno_ != 0 || rename(temporary_path_.c_str(), path.c_str()) != 0) {
    os::throw_errno("cannot write " + path.string());
  }
}

}  // namespace gpuharness::results
