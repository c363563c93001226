#include "listeners/gtest/index_pattern.hpp"

namespace gpuharness::listeners {

void IndexPattern::add(std::size_t index) {
  if (count_ == 0) {
    first_ = last_run_start_ = index;
    runs_ = 1;
  } else if (index != last_ + 1) {
    const std::size_t length = last_ + 1 - last_run_start_;
    const std::size_t period = index - last_run_start_;
    if (runs_++ == 1) {
      run_length_ = length;
      period_ = period;
    }
    is_regular_ = is_regular_ && length == run_length_ && period == period_;
    last_run_start_ = index;
  }
  last_ = index;
  ++count_;
}

/// Any two runs have a period, so it takes three. The array's end may cut the last one short.
bool IndexPattern::is_periodic(std::size_t size) const {
  const std::size_t last_length = last_ + 1 - last_run_start_;
  return runs_ >= 3 && is_regular_ &&
         (last_length == run_length_ || (last_length < run_length_ && last_ + 1 == size));
}

std::string IndexPattern::describe(std::size_t size) const {
  using std::to_string;
  const std::string span = "from " + to_string(first_) + " to " + to_string(last_);
  if (count_ == size) return "they are the whole array";
  if (runs_ == 1 && last_ + 1 == size) return "they are the tail, " + span;
  if (runs_ == 1 && first_ == 0) return "they are the head, " + span;
  if (runs_ == 1) return "they are one run, " + span;
  if (!is_periodic(size)) {
    return "they are scattered " + span +
           (runs_ < count_ ? ", in " + to_string(runs_) + " runs" : "");
  }
  const std::string runs =
      run_length_ > 1 ? "are runs of " + to_string(run_length_) + " with" : "have";
  return "they " + runs + " a stride of " + to_string(period_) + ", " + span;
}

}  // namespace gpuharness::listeners
