#pragma once

#include "common/settings/settings.hpp"
#include "harness/capture/sink.hpp"

namespace gpuharness::capture {

/// Records what all threads do with CUDA while it is open, in memory and with host stacks.
class OpenRegion {
 public:
  /// Starts CUPTI if need be. Throws std::runtime_error if that is impossible.
  explicit OpenRegion(const settings::Settings& settings);
  OpenRegion(const OpenRegion&) = delete;
  OpenRegion& operator=(const OpenRegion&) = delete;
  ~OpenRegion() { sink::remove(region_); }

  /// Waits for the device. Throws std::runtime_error if any record is missing.
  const sink::Region& close();

 private:
  os::Seconds wait_;
  sink::Region region_;
};

}  // namespace gpuharness::capture
