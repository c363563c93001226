#include "harness/intercept/memory_footprint.hpp"

namespace gpuharness::intercept {

CUresult MemoryFootprint::note_if_refused(CUresult result) const {
  if (result == CUDA_ERROR_OUT_OF_MEMORY && on_refusal_) on_refusal_();
  return result;
}

/// A launch may need memory for its kernel's code and for its threads' stacks.
CUresult MemoryFootprint::launch(const LaunchCall& /*call*/, Next next) {
  return note_if_refused(next());
}

CUresult MemoryFootprint::reserve(const ReserveCall& /*call*/, Next next) {
  return note_if_refused(next());
}

CUresult MemoryFootprint::allocate(const AllocationCall& call, Next next) {
  const CUresult result = next();
  const bool granted = result == CUDA_SUCCESS;
  if (call.kind == journal::MemoryKind::pinned) return result;
  if (!granted && result != CUDA_ERROR_OUT_OF_MEMORY) return result;
  const std::uint64_t address = granted && call.address != nullptr ? *call.address : 0;
  if (count_request(address, call.bytes, granted)) sample_current_device();
  return note_if_refused(result);
}

/// Returns whether the request makes a new peak. `address` is 0 if no release will name it.
bool MemoryFootprint::count_request(std::uint64_t address, std::uint64_t bytes, bool granted) {
  constexpr std::uint64_t largest_request = 1ULL << 50;  // Keeps an absurd size from overflowing.
  const std::lock_guard lock(mutex_);
  // cudaDeviceReset frees memory without any release, so the address may be on record already.
  if (address != 0) live_bytes_ -= std::exchange(bytes_at_address_[address], bytes);
  const auto wanted = live_bytes_ + std::min(bytes, largest_request);
  if (granted) live_bytes_ = wanted;
  if (wanted <= use_.allocated_bytes) return false;
  use_.allocated_bytes = wanted;
  return true;
}

CUresult MemoryFootprint::release(const ReleaseCall& call, Next next) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto entry = bytes_at_address_.extract(call.address)) live_bytes_ -= entry.mapped();
  }
  return next();
}

MemoryFootprint::Use MemoryFootprint::so_far() {
  const InternalCalls internal;
  int count = 0;
  const bool cuda_has_started = driver_.call("cuDeviceGetCount", &count) == CUDA_SUCCESS;
  if (cuda_has_started) note_device(Devices::first, 0);
  for (CUdevice device = 0; device < count; ++device) {
    unsigned flags = 0;
    int active = 0;
    driver_.call("cuDevicePrimaryCtxGetState", device, &flags, &active);
    if (active != 0 && device > 0) note_device(Devices::several, 0);
    if (active != 0 && device == 0) sample_first_device();
  }
  const std::lock_guard lock(mutex_);
  return use_;
}

/// The overhead is what the device holds beyond the *peak* of the allocations, and not beyond those
/// that are live now. A stream-ordered pool keeps freed memory, which would otherwise count twice.
void MemoryFootprint::note_device(Devices devices, std::uint64_t used_bytes) {
  const std::lock_guard lock(mutex_);
  use_.devices = std::max(use_.devices, devices);
  const auto overhead = used_bytes - std::min(used_bytes, use_.allocated_bytes);
  use_.overhead_bytes = std::max(use_.overhead_bytes, overhead);
}

void MemoryFootprint::sample_current_device() {
  const InternalCalls internal;
  CUdevice device = 0;
  std::size_t free = 0;
  std::size_t total = 0;
  driver_.context_device(&device);
  if (alone_) driver_.call("cuMemGetInfo_v2", &free, &total);
  note_device(device == 0 ? Devices::first : Devices::several, total - free);
}

/// A program that launches kernels and allocates nothing still needs room for its context.
void MemoryFootprint::sample_first_device() {
  const bool just_sampled = since_last_sample_ && since_last_sample_->elapsed() < os::Seconds(0.01);
  if (!alone_ || just_sampled) return;
  since_last_sample_.emplace();
  const auto sample = [this] {
    const InternalCalls internal;
    CUcontext context = nullptr;
    if (driver_.call("cuDevicePrimaryCtxRetain", &context, CUdevice{0}) != CUDA_SUCCESS) return;
    driver_.set_context(context);
    sample_current_device();
    driver_.set_context(nullptr);
    driver_.call("cuDevicePrimaryCtxRelease_v2", CUdevice{0});
  };
  bounded_calls_.run(sample, os::Seconds(1));
}

}  // namespace gpuharness::intercept
