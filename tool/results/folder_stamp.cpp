#include "tool/results/folder_stamp.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "common/os/text.hpp"

namespace gpuharness::results {

std::string stamp_of(const os::Path& folder) {
  struct statx status {};
  if (statx(AT_FDCWD, folder.c_str(), 0, STATX_INO | STATX_BTIME, &status) != 0) return {};
  // Not every file system keeps the time at which a folder was made.
  if ((status.stx_mask & STATX_BTIME) == 0) status.stx_btime = {};
  const std::string identity = std::to_string(status.stx_ino) + " " +
                               std::to_string(status.stx_btime.tv_sec) + " " +
                               std::to_string(status.stx_btime.tv_nsec);
  return fmt::format("{:016x}", os::stable_hash(identity));
}

}  // namespace gpuharness::results
