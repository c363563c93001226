#pragma once

#include <array>
#include <map>

#include "harness/shake/bounds/extent.hpp"

namespace gpuharness::shake {

/// Where the buffers of one memory pool lie: those that are live, and those that have been freed
/// and whose addresses are not in use again. It makes no CUDA call.
class PoolLayout {
 public:
  explicit PoolLayout(AddressRange range) : range_(range) {}

  AddressRange range() const { return range_; }
  bool holds(std::uint64_t address) const {
    return address >= range_.begin && address < range_.end;
  }

  /// Forgets all buffers that the new one overlaps.
  void add(const Extent& buffer);
  void mark_freed(std::uint64_t address, const std::string& stack);
  const Extent* live_at(std::uint64_t address) const;
  bool is_unused(std::uint64_t address) const;
  const std::map<std::uint64_t, Extent>& live() const { return live_; }

  /// The unused memory directly before and after a range, up to `margin_bytes` on each side.
  std::array<AddressRange, 2> margins_of(AddressRange range) const;
  std::vector<AddressRange> unused_ranges() const;

  /// The freed buffer that held `address`, or else the nearest live one.
  std::optional<Extent> missed_at(std::uint64_t address) const;

 private:
  AddressRange range_;
  std::map<std::uint64_t, Extent> live_;
  std::map<std::uint64_t, Extent> freed_;
};

}  // namespace gpuharness::shake
