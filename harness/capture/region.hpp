#pragma once

#include "harness/capture/capture.hpp"

namespace gpuharness::capture {

/// Records in memory what all threads do with CUDA, with a host stack for each call, from its
/// construction until close(). This is what gpuharness::capture() and its matchers look at.
class OpenRegion {
 public:
  /// Starts CUPTI if it is not running. Throws std::runtime_error if it cannot.
  OpenRegion(Capture& capture, intercept::Contexts& contexts, const settings::Settings& settings);
  OpenRegion(const OpenRegion&) = delete;
  OpenRegion& operator=(const OpenRegion&) = delete;
  ~OpenRegion() { capture_.sink().remove_region(records_); }

  /// Waits for the device. Throws std::runtime_error if any record is missing, because an
  /// incomplete record would satisfy every matcher that forbids something.
  const RegionRecords& close();

 private:
  Capture& capture_;
  intercept::Contexts& contexts_;
  os::Seconds wait_limit_;
  RegionRecords records_;
};

}  // namespace gpuharness::capture
