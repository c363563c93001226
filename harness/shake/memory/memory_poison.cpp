#include "harness/shake/memory/memory_poison.hpp"

#include <cstring>

#include "harness/intercept/allocation_tracker.hpp"

namespace gpuharness::shake {

using journal::Operation;

void MemoryPoison::fill(Operation occasion, CUdeviceptr address, std::size_t bytes, CUstream stream,
                        journal::MemoryKind kind) {
  if (!shaker_.disturbances.admit(settings::Shake::memory, occasion, bytes)) return;
  const intercept::InternalCalls internal;
  if (stream == nullptr && shaker_.side_stream.is_faster_on_host(kind, bytes)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    std::memset(reinterpret_cast<void*>(address), poison_byte, bytes);
  } else {
    shaker_.side_stream.fill(address, poison_byte, bytes, stream);
    shaker_.side_stream.finish();
  }
}

CUresult MemoryPoison::allocate(const intercept::AllocationCall& call, intercept::Next next) {
  using journal::MemoryKind;
  const CUresult result = next();
  if (!call.is_addressable || call.kind == MemoryKind::pinned ||
      !intercept::has_allocated(call, result, shaker_.process.stream_captures))
    return result;
  if (call.kind == MemoryKind::managed && call.bytes > largest_managed_fill) return result;
  // The program may use stream-ordered memory only after that stream's work.
  fill(Operation::allocation, *call.address, call.bytes, call.stream, call.kind);

  // Under `bounds`, freed memory is unmapped or gets that kind's pattern.
  if (shaker_.settings.shaking(settings::Shake::bounds)) return result;
  Live live{call.bytes, call.stream != nullptr, nullptr};
  const intercept::InternalCalls internal;
  shaker_.driver.current_context(&live.context);
  const std::lock_guard lock(mutex_);
  live_[*call.address] = live;
  return result;
}

CUresult MemoryPoison::release(const intercept::ReleaseCall& call, intercept::Next next) {
  std::unique_lock lock(mutex_);
  const auto entry = live_.extract(call.address);
  lock.unlock();
  if (!entry || call.is_for_pinned || shaker_.process.stream_captures.maybe_active()) return next();
  const Live& live = entry.mapped();
  if (call.stream != nullptr) {
    fill(Operation::release, call.address, live.bytes, call.stream);
  } else if (!live.is_stream_ordered && live.bytes <= largest_freed_fill) {
    const intercept::InternalCalls internal;
    const intercept::InContext in_context(shaker_.driver, live.context);
    shaker_.driver.synchronize_context();  // As cuMemFree is about to.
    fill(Operation::release, call.address, live.bytes, nullptr);
  }
  return next();
}

CUresult MemoryPoison::destroy_context(const intercept::DestroyContextCall& call,
                                       intercept::Next next) {
  std::unique_lock lock(mutex_);
  std::erase_if(live_, [&](const auto& entry) { return entry.second.context == call.context; });
  lock.unlock();
  return next();
}

void MemoryPoison::note_mapping(const intercept::NewMapping& mapping) {
  fill(Operation::allocation, mapping.address, mapping.bytes, nullptr);
}

}  // namespace gpuharness::shake
