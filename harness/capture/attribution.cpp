#include "harness/capture/attribution.hpp"

#include <cstdlib>

namespace gpuharness::capture {
namespace {

/// The scope in which this thread paused, or 0.
thread_local journal::ScopeId paused_in = 0;

std::atomic_ref<std::uint8_t> flags_in(std::uint8_t& slot) {
  return std::atomic_ref<std::uint8_t>(slot);
}

}  // namespace

void Attribution::saw_call(std::uint32_t correlation) {
  // Old flags are cleared half a ring ahead. Clearing the call's own slot would be wrong, because a
  // driver call inside a runtime call has the same id and would erase the outer call's flags.
  if (std::uint8_t* ring = hidden_.load(std::memory_order_acquire))
    flags_in(ring[(correlation + ring_size / 2) % ring_size]) = 0;
  auto newest = newest_call_.load(std::memory_order_relaxed);
  while (is_later_call(correlation, newest) &&
         !newest_call_.compare_exchange_weak(newest, correlation, std::memory_order_relaxed)) {
  }
}

void Attribution::set_flag(std::uint32_t correlation, std::uint8_t flag) {
  // calloc leaves the pages untouched, so the ring takes memory only as far as it is used.
  std::call_once(hidden_allocated_,
                 [this] { hidden_ = static_cast<std::uint8_t*>(std::calloc(ring_size, 1)); });
  if (std::uint8_t* ring = hidden_) flags_in(ring[correlation % ring_size]) |= flag;
}

bool Attribution::has_flag(std::uint32_t correlation, std::uint8_t flag) const {
  std::uint8_t* ring = hidden_;
  if (ring == nullptr || correlation == 0) return false;
  return (flags_in(ring[correlation % ring_size]) & flag) != 0;
}

void Attribution::pause(bool all_threads) {
  paused_in = current_scope_;
  all_paused_ = all_threads;
}

void Attribution::resume() {
  paused_in = 0;
  all_paused_ = false;
}

bool Attribution::is_paused() const {
  return all_paused_.load(std::memory_order_relaxed) ||
         (paused_in != 0 && paused_in == current_scope_);
}

void Attribution::begin_scope(journal::ScopeId scope) {
  all_paused_ = false;
  last_call_before_scope_[scope % last_call_before_scope_.size()] = newest_call_.load();
  current_scope_ = scope;
}

journal::ScopeId Attribution::scope_of(std::uint32_t correlation) const {
  const journal::ScopeId latest = current_scope_;
  if (correlation == 0) return latest;
  const auto remembered = last_call_before_scope_.size();
  for (auto scope = latest; scope > 0 && latest - scope < remembered; --scope) {
    if (is_later_call(correlation, last_call_before_scope_[scope % remembered])) return scope;
  }
  return 0;
}

}  // namespace gpuharness::capture
