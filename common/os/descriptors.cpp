#include "common/os/descriptors.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace gpuharness::os {

std::optional<FileId> FileId::of(int fd) {
  struct stat status {};
  if (fstat(fd, &status) != 0) return std::nullopt;
  return FileId{status.st_dev, status.st_ino};
}

Fd move_to_high_number(Fd file) {
  constexpr int numbers_for_the_harness = 32;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  // The limit may be in the millions, and the kernel's table grows to the highest number in use.
  const auto end = static_cast<int>(std::min<rlim_t>(limit.rlim_cur, FD_SETSIZE));
  const int lowest = std::max(end - numbers_for_the_harness, STDERR_FILENO + 1);
  Fd moved(fcntl(file.get(), F_DUPFD_CLOEXEC, lowest));
  return moved ? std::move(moved) : std::move(file);
}

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // The lower streams are open by now, so open() gives exactly this number.
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

}  // namespace gpuharness::os
