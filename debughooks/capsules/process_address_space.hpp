#pragma once

#include <map>

#include "debughooks/capsules/reachable_memory.hpp"
#include "harness/intercept/allocation_tracker.hpp"

namespace gpuharness::debughooks {

/// The memory of this process, as the current context sees it at the time of construction. The
/// caller holds InternalCalls, and the device is idle.
class ProcessAddressSpace final : public AddressSpace {
 public:
  explicit ProcessAddressSpace(intercept::AllocationTracker& allocations);

  Pointee at(std::uint64_t address) override;
  std::string read(std::uint64_t address, std::uint64_t bytes) override;

 private:
  struct Mapping {
    std::uint64_t start = 0;
    bool is_readable = false;
  };

  Pointee ask_driver(std::uint64_t address) const;

  intercept::AllocationTracker& allocations_;
  int device_;
  /// CUDA's memory takes up addresses of the host too, so a word outside these points to nothing.
  std::map<std::uint64_t, Mapping> mappings_by_end_;
};

}  // namespace gpuharness::debughooks
