#pragma once

#include "harness/config/settings.hpp"

namespace gpuharness::cli {

/// GPUHARNESS_REPLAYS, shared by all supervisors under one ctest.
class ReplayQuota {
 public:
  bool take(const config::Settings& settings);

 private:
  std::uint64_t taken_ = 0;
};

}  // namespace gpuharness::cli
