#include "tool/supervisor/replay_quota.hpp"

#include <fcntl.h>

#include <cerrno>

#include "common/settings/origin.hpp"

namespace gpuharness::supervisor {

bool ReplayQuota::take(const settings::Settings& settings) {
  if (taken_++ >= settings.replays) return false;
  const auto ctest = settings::CtestRun::current();
  if (!ctest) return true;

  // Each replay is a file that only one process can create.
  for (std::uint64_t n = 0; n < settings.replays; ++n) {
    const os::Path token = ctest->notes() / (purpose_ + ("-" + std::to_string(n)));
    if (os::Fd(open(token.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666)) ||
        errno != EEXIST)
      return true;
  }
  return false;
}

}  // namespace gpuharness::supervisor
