#include "harness/shake/stream_delays.hpp"

#include <thread>

#include "common/os/clock.hpp"
#include "common/os/text.hpp"

namespace gpuharness::shake {
namespace {

/// The host function. Its pointer argument holds the time at which it is to return.
void sleep_until(void* time_ns) {
  const auto left = reinterpret_cast<std::uint64_t>(time_ns) - os::now_ns();
  std::this_thread::sleep_for(std::chrono::nanoseconds(static_cast<std::int64_t>(left)));
}

}  // namespace

void StreamDelays::maybe_delay(CUstream stream, bool is_memset) {
  const std::uint64_t until = schedule_.hold_until(stream, is_memset, os::now_ns());
  if (until == 0) return;
  const intercept::InternalCalls internal;
  driver_.call("cuLaunchHostFunc", stream, &sleep_until, until);
}

CUresult StreamDelays::launch(const intercept::LaunchCall& call, intercept::Next next) {
  maybe_delay(call.stream, false);
  return next();
}

CUresult StreamDelays::transfer(const intercept::TransferCall& call, intercept::Next next) {
  maybe_delay(call.stream, call.is_memset);
  return next();
}

void StreamDelays::begin_case(const std::string& name, bool /*is_replay_target*/) {
  constexpr std::uint64_t spreads_seeds = 0x9e3779b97f4a7c15;
  schedule_.reseed(seed_ * spreads_seeds + os::stable_hash(name));
}

}  // namespace gpuharness::shake
