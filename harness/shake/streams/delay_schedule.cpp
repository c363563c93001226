#include "harness/shake/streams/delay_schedule.hpp"

#include <algorithm>
#include <utility>

namespace gpuharness::shake {

void DelaySchedule::reseed(std::uint64_t seed) {
  const std::lock_guard lock(mutex_);
  random_.seed(seed);
  state_ = {};
}

/// While one stream lags: whether `stream` should become the lagging one.
bool DelaySchedule::takes_over(CUstream stream, bool is_memset, bool switched, std::uint64_t draw) {
  if (stream == state_.lagging) {
    state_.holds_only_memsets = state_.holds_only_memsets && is_memset;
    return false;
  }
  if (!switched) return false;
  // The first other stream is probably the consumer, and must run ahead. But a stream that has only
  // cleared memory is probably not the producer, so then the chances are even.
  std::uint64_t percent = state_.switches > 0 ? 30 : 0;
  if (state_.holds_only_memsets) percent = 50;
  ++state_.switches;
  return draw % 100 < percent;
}

void DelaySchedule::note_early_end() {
  const std::lock_guard lock(mutex_);
  state_.lags_until = 0;
  if (state_.occasions > 0 && ++state_.early_ends <= free_delays) --state_.occasions;
}

std::uint64_t DelaySchedule::hold_until(CUstream stream, bool is_memset, std::uint64_t now_ns) {
  const std::lock_guard lock(mutex_);
  // Each piece of work draws exactly once, so that timing cannot shift a seed's sequence.
  const std::uint64_t draw = random_();
  const bool switched = std::exchange(state_.previous, stream) != stream;
  if (now_ns >= state_.lags_until) {
    state_.switches = 0;
  } else if (!takes_over(stream, is_memset, switched, draw)) {
    return 0;
  }
  ++state_.occasions;
  const bool is_chosen =
      state_.occasions <= certain_delays || (draw >> 8) % state_.occasions < certain_delays / 4;
  if (!is_chosen) return 0;

  const std::uint64_t delay_ns = shortest_delay_ns + (draw >> 32) % shortest_delay_ns;
  state_.lagging = stream;
  state_.holds_only_memsets = is_memset;
  state_.lags_until = std::max(now_ns, state_.lags_until) + delay_ns;
  return state_.lags_until;
}

}  // namespace gpuharness::shake
