#include "cli/supervisor/replay_quota.hpp"

#include <fcntl.h>

#include <cerrno>

namespace gpuharness::cli {

bool ReplayQuota::take(const config::Settings& settings) {
  namespace fs = std::filesystem;
  if (taken_++ >= settings.replays) return false;
  const auto run = os::env("GPUHARNESS_INTERNAL_CTEST_RUN");
  if (!run) return true;

  // Each replay is a file that only one process can create.
  const os::Path folder = settings.dir / ".replays";
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const auto age = fs::file_time_type::clock::now() - entry.last_write_time(ignored);
    if (age > std::chrono::hours(48)) fs::remove(entry.path(), ignored);
  }
  for (std::uint64_t n = 0; n < settings.replays; ++n) {
    const os::Path token =
        folder / (std::to_string(os::stable_hash(*run + purpose_)) + "-" + std::to_string(n));
    if (os::Fd(open(token.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666)) ||
        errno != EEXIST)
      return true;
  }
  return false;
}

}  // namespace gpuharness::cli
