#include "tool/supervisor/replay_quota.hpp"

#include <fcntl.h>

#include <cerrno>

#include "common/settings/origin.hpp"

namespace gpuharness::supervisor {

ReplayQuota ReplayQuota::of_this_run() {
  const auto ctest = settings::CtestRun::current();
  return ctest ? ReplayQuota(ctest->notes()) : ReplayQuota(std::nullopt);
}

bool ReplayQuota::take(const std::string& name, std::uint64_t limit) {
  if (requests_[name]++ >= limit) return false;
  if (!shared_folder_) return true;

  // Each allowed replay is a file, which only one process can create.
  for (std::uint64_t n = 0; n < limit; ++n) {
    const os::Path token = *shared_folder_ / (name + "-" + std::to_string(n));
    const os::Fd created(open(token.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
    // If the folder cannot be written, this process's own count is the only limit.
    if (created || errno != EEXIST) return true;
  }
  return false;
}

}  // namespace gpuharness::supervisor
