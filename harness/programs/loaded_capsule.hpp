#pragma once

#include <optional>

#include "common/os/clock.hpp"
#include "harness/programs/fixed_addresses.hpp"

namespace gpuharness::programs {

/// A capsule whose code and memory are on a GPU. Every function may throw std::runtime_error.
class LoadedCapsule {
 public:
  /// Starts CUDA. Both arguments must outlive this object.
  LoadedCapsule(const capsule::Capsule& capsule, const FixedAddresses& addresses);

  CUdevice device() const { return device_; }

  /// Gives all memory the content that it had before the launch, and the gaps `filler`.
  void restore_memory(std::uint8_t filler = 0) const;

  /// Launches the kernel and waits for it. The outcome has no digests.
  capsule::Outcome run(std::optional<os::Seconds> limit) const;

  /// The content of a region now, with any pointers to variables as the recording had them.
  std::string content_of(std::size_t region) const;

 private:
  void load_code();
  void apply_settings() const;
  void locate_regions();

  const capsule::Capsule& capsule_;
  const FixedAddresses& addresses_;
  CUdevice device_ = 0;
  CUmodule module_ = nullptr;
  CUfunction kernel_ = nullptr;
  std::vector<CUdeviceptr> region_addresses_;
  capsule::AddressMoves moves_;
  capsule::AddressMoves moves_back_;
};

}  // namespace gpuharness::programs
