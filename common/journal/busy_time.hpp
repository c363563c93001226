#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace gpuharness::journal {

/// Adds up the time in which the device was doing anything, counting overlapping work once. To
/// bound its memory it reduces old intervals to their sum. So it is exact unless an interval
/// arrives after tens of thousands of later ones, and overlaps one that has been reduced.
class BusyTime {
 public:
  void add(std::uint64_t start, std::uint64_t end);
  std::uint64_t total() const;

 private:
  using Intervals = std::vector<std::pair<std::uint64_t, std::uint64_t>>;
  static Intervals merged(Intervals intervals);

  Intervals recent_;
  std::uint64_t sum_of_older_ = 0;
};

}  // namespace gpuharness::journal
