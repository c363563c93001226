#include "common/os/file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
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

void write_file(const Path& path, std::string_view content) {
  const std::string partial = path.string() + ".partial";
  const Fd file = open_file(partial, O_WRONLY | O_CREAT | O_TRUNC);
  if (write_all(file.get(), content) && rename(partial.c_str(), path.c_str()) == 0) return;
  const int error = errno;
  unlink(partial.c_str());
  errno = error;
  throw_errno("cannot write " + path.string());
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
