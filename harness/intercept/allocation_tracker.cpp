#include "harness/intercept/allocation_tracker.hpp"

#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {
namespace {

/// Without CUPTI a context has no id, so the journal gets the low half of its handle.
std::uint32_t number_for(CUcontext context) {
  return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(context));
}

std::uint32_t owning_context(const AllocationCall& call) {
  // Physical and stream-ordered memory outlive every context.
  if (PhysicalMemory::is_id(*call.address) || call.stream != nullptr) return 0;
  const InternalCalls internal;
  CUcontext context = nullptr;
  Driver::installed().current_context(&context);
  return number_for(context);
}

}  // namespace

CUresult AllocationTracker::allocate(const AllocationCall& call, Next next) {
  const CUresult result = next();
  if (!has_allocated(call, result, process_.stream_captures)) return result;
  const std::uint32_t context = owning_context(call);
  process_.journal.append(journal::Memory{.time = os::now_ns(),
                                          .address = *call.address,
                                          .bytes = call.bytes,
                                          .correlation = note_call_ ? note_call_() : 0,
                                          .context = context,
                                          .kind = call.kind});
  if (!call.is_addressable) return result;
  const std::lock_guard lock(mutex_);
  live_[*call.address] = {call.bytes, ++count_, call.kind, context};
  ++changes_;
  return result;
}

/// The release is recorded first, because afterwards another thread may be given the same address.
CUresult AllocationTracker::release(const ReleaseCall& call, Next next) {
  process_.journal.append(journal::Memory{
      .time = os::now_ns(), .address = call.address, .change = journal::MemoryChange::release});
  {
    const std::lock_guard lock(mutex_);
    live_.erase(call.address);
    ++changes_;
  }
  return next();
}

CUresult AllocationTracker::destroy_context(const DestroyContextCall& call, Next next) {
  process_.journal.append(journal::Memory{.time = os::now_ns(),
                                          .context = number_for(call.context),
                                          .change = journal::MemoryChange::context_end});
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(
        live_, [&](const auto& block) { return block.second.context == number_for(call.context); });
    ++changes_;
  }
  return next();
}

void AllocationTracker::add(std::uint64_t address, Block block) {
  const std::lock_guard lock(mutex_);
  live_[address] = block;
  ++changes_;
}

AllocationTracker::BlocksByAddress AllocationTracker::live() {
  const std::lock_guard lock(mutex_);
  return live_;
}

std::optional<AllocationTracker::BlocksByAddress::value_type> AllocationTracker::holding(
    std::uint64_t address) {
  const std::lock_guard lock(mutex_);
  auto block = live_.upper_bound(address);
  if (block == live_.begin()) return std::nullopt;
  --block;
  return address - block->first < block->second.bytes ? std::optional(*block) : std::nullopt;
}

bool AllocationTracker::has_any_in(std::uint64_t address, std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  return live_.lower_bound(address) != live_.lower_bound(address + bytes);
}

}  // namespace gpuharness::intercept
