#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace gpuharness::os {

using Path = std::filesystem::path;

/// Owns a file descriptor and closes it. It is empty after it has been moved from.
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

/// A private temporary folder, which is removed together with its content. Its path has no special
/// characters, so it can go into a shell command or a debugger script as it is.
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

/// Opens a file with O_CLOEXEC. This, read_file() and write_file() throw an error that names the
/// path.
Fd open_file(const Path& path, int flags);

constexpr std::size_t usual_read_limit = 64 << 20;

/// Refuses a file of more than `limit` bytes.
std::string read_file(const Path& path, std::size_t limit = usual_read_limit);

/// Gives the last `limit` bytes of a file, or an empty text if it cannot be opened.
std::string read_tail(const Path& path, std::size_t limit);

/// Writes a new file beside `path` and renames it, so that no reader sees half a file. Any number
/// of processes may write the same path at once. A file that is replaced passes on its permissions.
void write_file(const Path& path, std::string_view content);

/// Takes the pieces of a text that is too large to be held at once, in their order.
using TextSink = std::function<void(std::string_view)>;
using TextSource = std::function<void(const TextSink&)>;

/// Writes the pieces that `content` gives. If that throws, the file at `path` stays as it was.
void write_file(const Path& path, const TextSource& content);

/// Writes the pieces to an open file. `name` stands for that file in the error that is thrown.
void write_pieces(int fd, const std::string& name, const TextSource& content);

/// Whether write_file() gives such a name to its new file, which stays behind if it is killed.
bool is_partial_file_name(std::string_view name);

/// Opens the folder `root`/`below`. `root` may be reached through links, but each step of `below`
/// must be a real folder, and none may be "..". The result is empty if that does not hold.
Fd open_folder_below(const Path& root, const Path& below);

/// Deletes the regular files directly in `root`/`below` whose name `is_own` accepts, and then that
/// folder if it is empty. It follows no link below `root`, as in open_folder_below(), and never
/// deletes `root` itself. Whatever cannot be deleted stays. Returns whether the folder was deleted.
bool remove_own_files(const Path& root, const Path& below,
                      const std::function<bool(const std::string& name)>& is_own);

/// Deletes the folder `root`/`below` if it is empty, following no link below `root`.
bool remove_empty_folder(const Path& root, const Path& below);

/// Returns false, with errno set, if not everything could be written.
bool write_all(int fd, std::string_view bytes);

}  // namespace gpuharness::os
