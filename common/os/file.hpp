#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace gpuharness::os {

using Path = std::filesystem::path;

/// Owns a file descriptor. Empty when moved from.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept;
  ~Fd();

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

/// A private folder that is removed with its content. Its path needs no quoting anywhere.
class ScratchDir {
 public:
  ScratchDir();
  ScratchDir(const ScratchDir&) = delete;
  ScratchDir& operator=(const ScratchDir&) = delete;
  ~ScratchDir();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

/// Throws std::system_error for errno, as "`what`: reason".
[[noreturn]] void throw_errno(const std::string& what);

/// Opens close-on-exec. This and the functions below throw an error that names the path.
Fd open_file(const Path& path, int flags);

/// Refuses a file of more than `limit` bytes.
std::string read_file(const Path& path, std::size_t limit = 64 << 20);

/// The last `limit` bytes of a log; empty if it is missing.
std::string read_tail(const Path& path, std::size_t limit);

/// Writes beside `path` and renames, so that no reader sees half a file.
void write_file(const Path& path, std::string_view content);

bool write_all(int fd, std::string_view bytes);

}  // namespace gpuharness::os
