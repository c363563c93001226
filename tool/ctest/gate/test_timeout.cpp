#include "tool/ctest/gate/test_timeout.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "common/os/text.hpp"

namespace gpuharness::ctest {

bool TestTimeout::take_over() {
  if (taken_over_ || !may_take_over_) return taken_over_;
  const os::Fd mark(open(used_mark_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
  if (!mark) return !limit_;
  os::say(STDOUT_FILENO, timeout_takeover_line);
  taken_over_ = true;
  return true;
}

}  // namespace gpuharness::ctest
