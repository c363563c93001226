#include "tool/ctest/gate/gpu_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "tool/support/signals.hpp"

namespace gpuharness::ctest {

GpuLock::GpuLock(const os::Path& file) : file_(os::open_file(file, O_RDWR | O_CREAT | O_APPEND)) {}

bool GpuLock::lock(short type, bool wait) {
  struct flock whole_file = {.l_type = type};
  // Nothing is running that would need to be cleaned up, so a signal may end a wait and the gate.
  sigset_t held;
  pthread_sigmask(SIG_SETMASK, wait ? &support::original_signal_mask() : nullptr, &held);
  int status = 0;
  do {
    status = fcntl(file_.get(), wait ? F_SETLKW : F_SETLK, &whole_file);
  } while (status != 0 && errno == EINTR);
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &held, nullptr);

  if (status == 0) return true;
  if (error == EAGAIN || error == EACCES) return false;
  errno = error;
  os::throw_errno("cannot lock the GPUs");
}

bool GpuLock::try_to_share() { return lock(F_RDLCK, /*wait=*/false); }
void GpuLock::wait_to_share() { lock(F_RDLCK, /*wait=*/true); }

void GpuLock::wait_to_be_alone() {
  lock(F_UNLCK, /*wait=*/false);
  lock(F_WRLCK, /*wait=*/true);
}

void GpuLock::begin_run(bool may_use_gpu) {
  if (may_use_gpu) os::write_all(file_.get(), ".");
  runs_begun_ = lseek(file_.get(), 0, may_use_gpu ? SEEK_CUR : SEEK_END);
  struct flock other = {.l_type = F_WRLCK};
  found_another_running_ = fcntl(file_.get(), F_GETLK, &other) == 0 && other.l_type != F_UNLCK;
}

bool GpuLock::was_shared() const {
  struct stat status {};
  return found_another_running_ ||
         (fstat(file_.get(), &status) == 0 && status.st_size > runs_begun_);
}

}  // namespace gpuharness::ctest
