#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "harness/intercept/driver.hpp"

namespace gpuharness::shake {

/// Maps device memory between two stretches of addresses that stay unmapped, and keeps what that
/// wastes within a bound. The caller holds InternalCalls.
class GuardPages {
 public:
  /// An access that misses its allocation by up to so much still faults.
  static constexpr std::uint64_t unmapped_bytes = 16 << 20;
  /// Making and releasing a page costs more than mapping it, so this many are kept for use again.
  static constexpr std::size_t most_spare_pages = 32;

  struct Slot {
    CUdeviceptr mapped = 0;
    std::uint64_t mapped_bytes = 0;
    std::uint64_t waste = 0;
    CUmemGenericAllocationHandle memory = 0;
    CUdevice device = 0;
    bool is_one_page = false;
    bool was_used = false;  ///< It still holds what an earlier allocation has left.

    CUdeviceptr begin() const { return mapped - unmapped_bytes; }
    CUdeviceptr end() const { return mapped + mapped_bytes + unmapped_bytes; }
  };

  GuardPages(const intercept::Driver& driver, std::uint64_t most_waste)
      : driver_(driver), most_waste_(most_waste) {}

  /// Maps at least `bytes`, of which all but `useful_bytes` count as waste. Gives nothing if that
  /// would pass the bound, or if the device refuses.
  std::optional<Slot> map(CUdevice device, std::uint64_t bytes, std::uint64_t useful_bytes);

  /// Frees the memory. Its addresses stay reserved, so that any later use of them faults.
  void unmap(const Slot& slot);
  void give_back_addresses(const Slot& slot);

  /// Returns whether there were any.
  bool release_spare_pages();

 private:
  struct SparePage {
    CUmemGenericAllocationHandle memory;
    CUdevice device;
  };

  CUdeviceptr reserve(std::uint64_t bytes, std::size_t page) const;
  bool find_addresses(Slot& slot, std::size_t page);
  bool take_spare_page(Slot& slot);
  bool back_with_memory(Slot& slot, const CUmemAllocationProp& properties);

  const intercept::Driver& driver_;
  const std::uint64_t most_waste_;
  std::atomic<std::uint64_t> waste_{0};
  std::mutex mutex_;  ///< It guards the members below.
  std::vector<SparePage> spare_pages_;
  std::vector<CUdeviceptr> spare_addresses_;  ///< Each has room for a slot of one page.
};

}  // namespace gpuharness::shake
