#pragma once

#include <sys/types.h>

#include <set>

namespace gpuharness::support {

/// Adopts the processes that this one's children leave behind, so that they can be ended.
class Orphans {
 public:
  Orphans();

  /// Kills every child except those that this process already had, such as a shell's `>(tee)`.
  void kill_all() const;

 private:
  std::set<pid_t> inherited_;
};

}  // namespace gpuharness::support
