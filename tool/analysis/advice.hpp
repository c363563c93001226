#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tool/analysis/rule_check.hpp"

/// What the rules that give advice on speed have in common. Each gives at most one finding for a
/// case, and only if the pattern accounts for a real share of the case's GPU time.
namespace gpuharness::analysis {

/// Judges the cost of a pattern against the time for which the device was busy.
class GpuTime {
 public:
  /// A large case keeps only its first records, and the rules see no others. The time is then that
  /// of those records too.
  explicit GpuTime(const journal::Scope& scope);

  std::uint64_t ns() const { return ns_; }

  /// Whether `cost_ns` is at least a fifth of the GPU time.
  bool is_real_share(std::uint64_t cost_ns) const { return cost_ns >= ns_ / 5; }

  /// Whether `cost_ns` is a real share, and also long enough for anyone to care. In a test that
  /// does next to nothing, every single operation is a large share.
  bool is_worth_advice(std::uint64_t cost_ns) const {
    return cost_ns >= 500'000 && is_real_share(cost_ns);
  }

  /// Gives a text such as " (1.2 ms against 3.4 ms of GPU time)", or none without device times.
  std::string comparison(std::uint64_t cost_ns) const;

 private:
  std::uint64_t ns_;
};

inline std::uint64_t duration_of(const journal::DeviceWork& work) {
  return work.timed() ? work.end - work.start : 0;
}

/// The scope's work that has times, sorted by its start.
std::vector<const journal::DeviceWork*> timed_work_by_start(const journal::Scope& scope);

}  // namespace gpuharness::analysis
