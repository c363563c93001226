#pragma once

#include <deque>
#include <future>
#include <string>

#include "common/os/file.hpp"

namespace gpuharness::results {

/// The text of a trace on its way to disk. A small one stays in memory until it is committed. A
/// large one is gzipped as it grows, on several cores, into a file in `scratch`.
class TraceFile {
 public:
  explicit TraceFile(os::Path scratch) : scratch_(std::move(scratch)) {}
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;
  ~TraceFile();

  /// Inline, unlike a string's own: most pieces are a few bytes. Call drain() now and then.
  void append(std::string_view piece) {
    if (used_ + piece.size() > text_.size()) text_.resize((used_ + piece.size()) / 2 * 3 + 4096);
    piece.copy(text_.data() + used_, piece.size());
    used_ += piece.size();
  }
  void drain() {
    if (used_ > (is_large() ? piece_bytes : largest_plain_bytes)) pack_text(false);
  }

  bool is_large() const { return !partial_.empty(); }
  const char* name() const { return is_large() ? "trace.json.gz" : "trace.json"; }
  std::uint64_t bytes() const { return is_large() ? written_ : used_; }

  /// Puts it into `folder`. Throws std::system_error, also for any earlier failure to write.
  void commit(const os::Path& folder);

 private:
  struct Piece {
    std::string packed;
    std::uint32_t checksum = 0;
    std::size_t size = 0;
  };

  static constexpr std::size_t largest_plain_bytes = 4 << 20;
  static constexpr std::size_t piece_bytes = 512 << 10;

  void pack_text(bool last);
  void write_oldest_piece();
  void write(std::string_view bytes);

  os::Path scratch_;
  std::string text_;
  std::size_t used_ = 0;
  os::Path partial_;
  os::Fd file_;
  int error_ = 0;
  std::deque<std::future<Piece>> pieces_;
  std::uint32_t checksum_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t written_ = 0;
};

}  // namespace gpuharness::results
