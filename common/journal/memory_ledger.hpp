#pragma once

#include <map>
#include <set>
#include <vector>

#include "common/journal/records.hpp"

namespace gpuharness::journal {

/// Follows the memory that one scope allocated, for its peak, its curve and what it leaves behind.
/// Releases of older memory are passed over, so that a case gives the same figures alone and in a
/// suite.
class MemoryLedger {
 public:
  using Allocations = std::map<std::uint64_t, Memory>;

  struct Point {
    std::uint64_t time;
    std::uint64_t device_bytes;  ///< This includes managed memory.
    std::uint64_t pinned_bytes;
  };

  /// Only each thread's own records arrive in order, so they are held back to be sorted by time.
  /// The curve gets at most `max_points` points.
  void add(const Memory& record, std::uint64_t max_points);

  /// Counts allocations of an earlier scope as if this one had held them since `time`.
  void inherit(const Allocations& older, std::uint64_t time);

  /// Applies the records that add() has held back. Call it before reading any of the results.
  void apply_pending(std::uint64_t max_points);

  std::uint64_t peak_device_bytes() const { return peak_; }
  const std::vector<Point>& curve() const { return curve_; }
  const Allocations& live() const { return live_; }
  /// Every allocation and release that was applied, as far as the curve goes.
  const std::vector<Memory>& changes() const { return changes_; }
  /// The addresses of memory that this scope released and had not allocated.
  const std::set<std::uint64_t>& older_released() const { return older_released_; }
  /// The contexts that ended in this scope, and took older memory with them.
  const std::set<std::uint32_t>& ended_contexts() const { return ended_contexts_; }
  /// How many changes did not fit into the curve. They still count for the peak.
  std::uint64_t left_out() const { return left_out_; }

 private:
  void drop_allocations_of_pools();
  bool apply(const Memory& record);
  std::uint64_t& level_of(const Memory& allocation);

  std::vector<Memory> pending_;
  Allocations live_;
  std::vector<Point> curve_;
  std::vector<Memory> changes_;
  std::set<std::uint64_t> older_released_;
  std::set<std::uint32_t> ended_contexts_;
  Point now_{};
  std::uint64_t peak_ = 0;
  std::uint64_t left_out_ = 0;
};

}  // namespace gpuharness::journal
