#pragma once

#include "common/settings/settings.hpp"

namespace gpuharness::supervisor {

/// GPUHARNESS_REPLAYS, shared by all supervisors under one ctest.
class ReplayQuota {
 public:
  /// Each purpose has a quota of its own.
  explicit ReplayQuota(const char* purpose) : purpose_(purpose) {}

  bool take(const settings::Settings& settings);

 private:
  const char* purpose_;
  std::uint64_t taken_ = 0;
};

}  // namespace gpuharness::supervisor
