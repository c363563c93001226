#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "common/os/file.hpp"

namespace gpuharness::supervisor {

/// Counts replays against GPUHARNESS_REPLAYS, so that a broken build with a thousand failures does
/// not replay them all. All supervisors under one ctest share their counts.
class ReplayQuota {
 public:
  /// Objects with the same `shared_folder` share their counts, also between processes.
  explicit ReplayQuota(std::optional<os::Path> shared_folder)
      : shared_folder_(std::move(shared_folder)) {}

  /// The quota of the ctest that this process runs under, or else one of its own.
  static ReplayQuota of_this_run();

  /// Counts one replay against the quota called `name`. Returns false if `limit` is used up.
  bool take(const std::string& name, std::uint64_t limit);

 private:
  std::optional<os::Path> shared_folder_;
  std::map<std::string, std::uint64_t> requests_;
};

}  // namespace gpuharness::supervisor
