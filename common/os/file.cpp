#include "common/os/file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <memory>
#include <system_error>

#include "common/os/environment.hpp"
#include "common/os/text.hpp"

namespace gpuharness::os {
namespace {

std::string read_rest(const Fd& file, const Path& path, std::size_t limit) {
  std::string content;
  std::array<char, 16384> block;
  while (content.size() <= limit) {
    const ssize_t count = read(file.get(), block.data(), block.size());
    if (count == 0) break;
    if (count > 0) content.append(block.data(), count);
    if (count < 0 && errno != EINTR) throw_errno("cannot read " + path.string());
  }
  return content;
}

constexpr std::string_view partial_file_prefix = ".gpuharness-";
constexpr std::string_view partial_file_suffix = ".partial";

/// Processes on several machines may share a folder and a process id, so a name may be taken.
std::pair<Path, Fd> create_partial_file(const Path& target) {
  static std::atomic<unsigned> names_used = 0;
  while (true) {
    const std::string id = std::to_string(getpid()) + "-" + std::to_string(++names_used);
    Path path = target.parent_path() /
                (std::string(partial_file_prefix) + id + std::string(partial_file_suffix));
    Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (file) return {std::move(path), std::move(file)};
    if (errno != EEXIST) throw_errno("cannot write " + target.string());
  }
}

Strings regular_files_in(const Fd& folder) {
  const auto close_listing = [](DIR* listing) { closedir(listing); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(
      fdopendir(openat(folder.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)));
  Strings names;
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    struct stat status = {};
    const bool found = fstatat(folder.get(), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (found && S_ISREG(status.st_mode)) names.emplace_back(entry->d_name);
  }
  return names;
}

}  // namespace

Fd& Fd::operator=(Fd&& other) noexcept {
  const Fd previous(std::exchange(fd_, other.release()));
  return *this;
}

Fd::~Fd() {
  if (fd_ >= 0) close(fd_);
}

ScratchDir::ScratchDir() {
  const std::string preferred = env("TMPDIR").value_or("");
  const bool usable = preferred.starts_with('/') && shell_quote(preferred) == preferred &&
                      access(preferred.c_str(), W_OK) == 0;
  std::string pattern = (usable ? preferred : "/tmp") + "/gpuharness-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw_errno("cannot create " + pattern);
  path_ = pattern;
}

ScratchDir::~ScratchDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

Fd open_file(const Path& path, int flags) {
  Fd file(open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file) throw_errno("cannot open " + path.string());
  return file;
}

std::string read_file(const Path& path, std::size_t limit) {
  // Without O_NONBLOCK, opening a named pipe that has no writer would block for ever.
  const Fd file = open_file(path, O_RDONLY | O_NONBLOCK);
  fcntl(file.get(), F_SETFL, 0);
  std::string content = read_rest(file, path, limit);
  if (content.size() > limit) {
    throw std::runtime_error(path.string() + " is larger than the limit of " +
                             std::to_string(limit) + " bytes");
  }
  return content;
}

std::string read_tail(const Path& path, std::size_t limit) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return {};
  lseek(file.get(), -static_cast<off_t>(limit), SEEK_END);  // A shorter file stays at its start.
  return read_rest(file, path, limit);
}

void write_pieces(int fd, const std::string& name, const TextSource& content) {
  constexpr std::size_t bytes_in_one_write = 256 << 10;
  const auto write = [&](std::string_view bytes) {
    if (!write_all(fd, bytes)) throw_errno("cannot write " + name);
  };
  std::string waiting;
  content([&](std::string_view piece) {
    if (waiting.size() + piece.size() > bytes_in_one_write) {
      write(waiting);
      waiting.clear();
    }
    if (piece.size() > bytes_in_one_write) return write(piece);
    waiting += piece;
  });
  write(waiting);
}

void write_file(const Path& path, const TextSource& content) {
  const auto [partial, file] = create_partial_file(path);
  struct stat replaced {};
  if (stat(path.c_str(), &replaced) == 0 && S_ISREG(replaced.st_mode))
    fchmod(file.get(), replaced.st_mode & 0777);
  try {
    write_pieces(file.get(), path, content);
    if (rename(partial.c_str(), path.c_str()) != 0) throw_errno("cannot write " + path.string());
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
}

void write_file(const Path& path, std::string_view content) {
  write_file(path, [&](const TextSink& write) { write(content); });
}

bool is_partial_file_name(std::string_view name) {
  return name.starts_with(partial_file_prefix) && name.ends_with(partial_file_suffix);
}

Fd open_folder_below(const Path& root, const Path& below) {
  if (below.is_absolute()) return {};
  constexpr int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
  Fd folder(open(root.empty() ? "." : root.c_str(), flags));
  for (const Path& step : below) {
    if (!folder || step == "..") return {};
    if (!step.empty()) folder = Fd(openat(folder.get(), step.c_str(), flags | O_NOFOLLOW));
  }
  return folder;
}

bool remove_own_files(const Path& root, const Path& below,
                      const std::function<bool(const std::string& name)>& is_own) {
  if (const Fd folder = open_folder_below(root, below)) {
    for (const std::string& name : regular_files_in(folder)) {
      if (is_own(name)) unlinkat(folder.get(), name.c_str(), 0);
    }
  }
  return remove_empty_folder(root, below);
}

bool remove_empty_folder(const Path& root, const Path& below) {
  const Fd parent = open_folder_below(root, below.parent_path());
  return parent && unlinkat(parent.get(), below.filename().c_str(), AT_REMOVEDIR) == 0;
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace gpuharness::os
