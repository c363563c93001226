#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace gpuharness::journal {

/// The length of a union of intervals, in bounded memory. It is exact unless an interval arrives
/// after tens of thousands that are later than it and overlaps one of the earlier ones.
class BusyTime {
 public:
  void add(std::uint64_t start, std::uint64_t end);
  std::uint64_t total() const;

 private:
  using Intervals = std::vector<std::pair<std::uint64_t, std::uint64_t>>;
  static Intervals merged(Intervals intervals);

  Intervals recent_;
  std::uint64_t folded_ = 0;
};

}  // namespace gpuharness::journal
