#include "harness/shake/streams/stream_delays.hpp"

#include <thread>

#include "harness/shake/streams/transfer_timing.hpp"

namespace gpuharness::shake {

using journal::Operation;
using settings::Shake;

std::uint64_t StreamDelays::hold_until(const Work& work, std::uint64_t number) {
  if (work.blocks_host || work.operation == Operation::release) return 0;
  if (shaker_.disturbances.is_restricted(Shake::streams)) {
    constexpr std::uint64_t ample_delay_ns = 60'000'000;
    const bool is_chosen = number != 0 && shaker_.disturbances.allows(Shake::streams, number);
    return is_chosen ? os::now_ns() + ample_delay_ns : 0;
  }
  if (shaker_.hold.take_early_end()) schedule_.note_early_end();
  return schedule_.hold_until(work.stream, work.operation == Operation::memset, os::now_ns());
}

void StreamDelays::catch_up_if_asked(std::uint64_t moment) {
  if (moment != shaker_.disturbances.request().catch_up_at) return;
  CUstream held = shaker_.hold.held_stream();
  if (held == nullptr) return;
  constexpr std::chrono::milliseconds time_to_overtake(10);
  std::this_thread::sleep_for(time_to_overtake);
  shaker_.hold.end();
  std::this_thread::sleep_for(time_to_overtake);
  if (held == destroyed_stream_) return;
  const intercept::InternalCalls internal;
  for (const os::Stopwatch watch; watch.elapsed() < os::Seconds(1); std::this_thread::yield()) {
    if (shaker_.driver.query_stream(held) != CUDA_ERROR_NOT_READY) return;
  }
}

CUresult StreamDelays::run(const Work& work, intercept::Next next) {
  StreamHold& hold = shaker_.hold;
  const std::uint64_t number = shaker_.disturbances.next_number(Shake::streams);
  if (number != 0) catch_up_if_asked(2 * number);
  const std::uint64_t until = hold_until(work, number);
  if (shaker_.disturbances.is_studied(Shake::streams) &&
      (until != 0 || hold.held_stream() != nullptr)) {
    shaker_.disturbances.record(Shake::streams,
                                {.number = number,
                                 .bytes = work.bytes,
                                 .stream = reinterpret_cast<std::uintptr_t>(work.stream),
                                 .operation = work.operation,
                                 .is_applied = until != 0 ? 1U : 0U},
                                work.launch);
  }
  if (until != 0) hold.begin(work.stream, until);
  hold.note_work(work.stream);
  if (work.blocks_host) hold.end_if_alone();
  const CUresult result = next();
  if (number != 0) catch_up_if_asked(2 * number + 1);
  return result;
}

CUresult StreamDelays::launch(const intercept::LaunchCall& call, intercept::Next next) {
  return run({.stream = call.stream, .operation = Operation::launch, .launch = &call}, next);
}

CUresult StreamDelays::transfer(const intercept::TransferCall& call, intercept::Next next) {
  const intercept::Driver& driver = shaker_.driver;
  const Timing timing = timing_of(call, place_of(driver, call.to), place_of(driver, call.from));
  if (timing != Timing::waits_then_stages) {
    const auto watched = [&] { return shaker_.hold.end_if_blocked_in(next); };
    return run({.stream = call.stream,
                .operation = call.is_memset ? Operation::memset : Operation::copy,
                .bytes = call.bytes,
                .blocks_host = timing == Timing::blocks_host},
               timing == Timing::may_block ? intercept::Next(watched) : next);
  }
  // The driver would wait for a hold before this copy, so its two halves are made one by one. The
  // second comes through the chain again.
  const auto wait_for_stream = [&] {
    const intercept::InternalCalls internal;
    return driver.synchronize_stream(call.stream);
  };
  const CUresult waited = wait({call.stream}, wait_for_stream);
  if (waited != CUDA_SUCCESS || shaker_.process.stream_captures.maybe_active()) return next();
  return driver.call("cuMemcpyHtoDAsync_v2", call.to, call.from, call.bytes, call.stream);
}

CUresult StreamDelays::release(const intercept::ReleaseCall& call, intercept::Next next) {
  if (!call.is_addressable || call.address == 0) return next();
  if (call.stream == nullptr) return wait({}, next);
  if (shaker_.process.stream_captures.includes(call.stream)) return next();
  return run({.stream = call.stream, .operation = Operation::release}, next);
}

CUresult StreamDelays::wait(const intercept::WaitCall& call, intercept::Next next) {
  if (shaker_.hold.held_stream() == nullptr) return next();
  // A wait for the wrong stream or for too early an event is a bug that the hold is to show.
  bool is_for_held_work = call.stream == nullptr || shaker_.hold.is_behind_hold(call.stream);
  if (call.event != nullptr) {
    const intercept::InternalCalls internal;
    is_for_held_work = shaker_.driver.call("cuEventQuery", call.event) == CUDA_ERROR_NOT_READY;
  }
  if (is_for_held_work) shaker_.hold.end_if_alone();
  return next();
}

void StreamDelays::forget_stream(CUstream stream) {
  if (stream == shaker_.hold.held_stream()) destroyed_stream_ = stream;
}

void StreamDelays::begin_case(const std::string& /*name*/, bool /*is_replay_target*/) {
  schedule_.reseed(shaker_.seed_of_case());
}

}  // namespace gpuharness::shake
