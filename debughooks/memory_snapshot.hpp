#pragma once

#include <map>
#include <memory>

#include "debughooks/snapshots/device_images.hpp"
#include "debughooks/snapshots/non_finite_search.hpp"
#include "debughooks/stepper.hpp"

namespace gpuharness::debughooks {

/// Steps through a replayed case and compares the memory that each launch can reach before and
/// after it. It records a journal::MemorySnapshot for each launch, from which the tool finds the
/// first NaN and the first launch whose output differs between two replays.
class MemorySnapshots : public Stepper {
 public:
  /// It looks at no more than `byte_limit` bytes for each launch.
  MemorySnapshots(intercept::ProcessState& process, os::Seconds wait_limit,
                  intercept::AllocationTracker& allocations, std::uint64_t byte_limit);

 private:
  void before_launch(const intercept::LaunchCall& call) override;
  void after_launch(const intercept::LaunchCall& call) override;
  void update_blocks();
  DeviceImages* images_on_device();

  intercept::AllocationTracker& allocations_;
  std::uint64_t byte_limit_;
  Blocks blocks_;
  std::uint64_t changes_seen_ = 0;  ///< AllocationTracker::changes() when `blocks_` was copied.
  ElementLayouts layouts_;
  NonFiniteSearch non_finite_{layouts_};
  HostImages host_images_;
  /// By the id of their context. An entry is null if the kernels do not run there.
  std::map<unsigned long long, std::unique_ptr<DeviceImages>> device_images_;

  // These describe the launch in progress.
  WatchPlan plan_;
  MemoryImages* images_ = nullptr;  ///< It is null if the memory could not be read.
};

}  // namespace gpuharness::debughooks
