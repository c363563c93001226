#pragma once

#include <sys/types.h>

#include "common/os/file.hpp"

namespace gpuharness::ctest {

/// The lock through which the gates of one ctest run let a test have the GPUs to itself. Every test
/// shares it while it runs, and a test that runs again holds it alone. No gate waits for the lock
/// while it holds it, so the gates cannot deadlock. The lock ends with the gate, however that ends,
/// and no child inherits it.
class GpuLock {
 public:
  /// Throws std::system_error, as do the functions that take the lock.
  explicit GpuLock(const os::Path& file);

  /// Returns false if another test has the GPUs to itself.
  bool try_to_share();
  void wait_to_share();

  /// Gives up any share first. Other tests may still start while this waits.
  void wait_to_be_alone();

  /// Call it just before the test's process starts, whether or not the lock is held. Other
  /// tests take notice of the run only if it `may_use_gpu`.
  void begin_run(bool may_use_gpu);

  /// Whether another test has run at any time since begin_run().
  bool was_shared() const;

 private:
  bool lock(short type, bool wait);

  os::Fd file_;  ///< It grows by one byte for each run that begins.
  off_t runs_begun_ = 0;
  bool found_another_running_ = false;
};

}  // namespace gpuharness::ctest
