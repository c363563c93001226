#pragma once

#include <sys/types.h>

#include <set>

namespace gpuharness::support {

/// Makes this process the parent of any process that its children leave behind. A test that crashes
/// cannot stop the helpers that it started, and they would keep the GPU and CTest's pipes open.
class Orphans {
 public:
  Orphans();

  /// Kills every child of this process, except those that it had before this object was made. Those
  /// are not the test's: a shell's `>(tee log)` is one.
  void kill_all() const;

  /// Collects every child that has ended, as init would have, except for `test_process`. Until then
  /// such a child would seem alive to a test that waits for it to go.
  static void reap_all_but(pid_t test_process);

 private:
  std::set<pid_t> earlier_children_;
};

}  // namespace gpuharness::support
