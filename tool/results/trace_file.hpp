#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>

#include "common/os/file.hpp"
#include "tool/support/thread_pool.hpp"

namespace gpuharness::results {

/// The text of a trace on its way to disk. A small trace stays in memory until it is committed. A
/// large one is gzipped as it grows, on several cores, into a temporary file in `scratch`, which
/// must be on the file system of the artifacts.
class TraceFile {
 public:
  explicit TraceFile(os::Path scratch) : scratch_(std::move(scratch)) {}
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;
  ~TraceFile();

  /// Most calls add only a few bytes, so this is inline, which std::string's own append is not.
  void append(std::string_view text) {
    const std::size_t needed = buffered_ + text.size();
    if (needed > buffer_.size()) buffer_.resize(needed + needed / 2 + 4096);
    text.copy(buffer_.data() + buffered_, text.size());
    buffered_ = needed;
  }

  /// Call this between events, so that the buffer stays bounded.
  void compress_if_full() {
    if (buffered_ > (is_large() ? piece_bytes : largest_plain_bytes)) compress_buffer(false);
  }

  bool is_large() const { return !temporary_path_.empty(); }
  const char* name() const { return is_large() ? "trace.json.gz" : "trace.json"; }
  /// The size on disk. That of a large trace lacks its last few pieces until it is committed.
  std::uint64_t bytes() const { return is_large() ? written_bytes_ : buffered_; }

  /// Puts the trace into `folder`. Throws std::system_error, also for any earlier failure to write.
  void commit(const os::Path& folder);

 private:
  /// A stretch of the text, which one job compresses.
  struct Piece {
    std::string content;  ///< The job replaces the text with its compressed form.
    std::size_t text_bytes = 0;
    std::uint32_t checksum = 0;
  };

  struct PendingPiece {
    std::shared_ptr<Piece> piece;
    support::ThreadPool::JobHandle job;
  };

  static constexpr std::size_t largest_plain_bytes = 4 << 20;
  static constexpr std::size_t piece_bytes = 512 << 10;

  void start_gzip_file();
  void compress_buffer(bool last);
  void write_oldest_piece();
  void write(std::string_view bytes);

  os::Path scratch_;
  std::string buffer_;  ///< Only its first `buffered_` bytes are text.
  std::size_t buffered_ = 0;

  // Only a large trace uses these.
  os::Path temporary_path_;
  os::Fd file_;
  int first_errno_ = 0;
  std::deque<PendingPiece> pending_;
  std::uint32_t checksum_ = 0;
  std::uint64_t text_bytes_ = 0;
  std::uint64_t written_bytes_ = 0;
};

}  // namespace gpuharness::results
