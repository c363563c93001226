#include "common/journal/busy_time.hpp"

#include <algorithm>

namespace gpuharness::journal {

BusyTime::Intervals BusyTime::merged(Intervals intervals) {
  if (!std::is_sorted(intervals.begin(), intervals.end()))
    std::sort(intervals.begin(), intervals.end());
  std::size_t count = 0;
  for (const auto& interval : intervals) {
    if (count > 0 && interval.first <= intervals[count - 1].second) {
      intervals[count - 1].second = std::max(intervals[count - 1].second, interval.second);
    } else {
      intervals[count++] = interval;
    }
  }
  intervals.resize(count);
  return intervals;
}

void BusyTime::add(std::uint64_t start, std::uint64_t end) {
  constexpr std::size_t capacity = 1 << 17;
  recent_.emplace_back(start, end);
  if (recent_.size() < capacity) return;
  recent_ = merged(std::move(recent_));
  const auto kept = static_cast<std::ptrdiff_t>(std::min(recent_.size(), capacity / 2));
  for (auto old = recent_.begin(); old != recent_.end() - kept; ++old) {
    sum_of_older_ += old->second - old->first;
  }
  recent_.erase(recent_.begin(), recent_.end() - kept);
}

std::uint64_t BusyTime::total() const {
  std::uint64_t sum = sum_of_older_;
  for (const auto& [start, end] : merged(recent_)) sum += end - start;
  return sum;
}

}  // namespace gpuharness::journal
