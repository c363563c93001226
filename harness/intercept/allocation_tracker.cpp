#include "harness/intercept/allocation_tracker.hpp"

namespace gpuharness::intercept {

CUresult AllocationTracker::allocate(const AllocationCall& call, Next next) {
  const CUresult result = next();
  if (!has_produced_memory(call, result, process_.stream_captures)) return result;
  process_.journal.append(journal::Memory{
      .time = os::now_ns(), .address = *call.address, .bytes = call.bytes, .kind = call.kind});
  const std::lock_guard lock(mutex_);
  live_[*call.address] = {call.bytes, ++count_};
  return result;
}

/// The release is recorded first, because afterwards another thread may be given the same address.
CUresult AllocationTracker::release(const ReleaseCall& call, Next next) {
  process_.journal.append(journal::Memory{
      .time = os::now_ns(), .address = call.address, .change = journal::MemoryChange::release});
  {
    const std::lock_guard lock(mutex_);
    live_.erase(call.address);
  }
  return next();
}

AllocationTracker::BlocksByAddress AllocationTracker::live() {
  const std::lock_guard lock(mutex_);
  return live_;
}

}  // namespace gpuharness::intercept
