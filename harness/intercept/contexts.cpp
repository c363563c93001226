#include "harness/intercept/contexts.hpp"

#include "harness/intercept/driver.hpp"
#include "harness/intercept/faults.hpp"

namespace gpuharness::intercept {

void Contexts::add(CUcontext context) {
  const std::lock_guard lock(mutex_);
  live_.try_emplace(context);
}

bool Contexts::has(CUcontext context) {
  const std::lock_guard lock(mutex_);
  return live_.contains(context);
}

void Contexts::clear() {
  const std::lock_guard lock(mutex_);
  live_.clear();
  ++generation_;
}

void Contexts::remove(CUcontext context) {
  stream_captures_.context_ended(context);
  const std::lock_guard lock(mutex_);
  live_.erase(context);
  ++generation_;
}

void Contexts::add_stream(CUcontext context, CUstream stream) {
  const std::lock_guard lock(mutex_);
  live_[context].insert(stream);
}

void Contexts::remove_stream(CUstream stream) {
  stream_captures_.stream_ended(stream);
  const std::lock_guard lock(mutex_);
  for (auto& [context, streams] : live_) streams.erase(stream);
  ++generation_;
}

bool Contexts::note_use_of_current(CUstream stream) {
  // This runs for every launch, so the lock is taken only when the thread's context has changed.
  thread_local std::pair<CUcontext, std::uint32_t> last_added;
  const InternalCalls internal;
  CUcontext context = nullptr;
  Driver::installed().current_context(&context);
  if (context == nullptr) return false;
  const std::pair current(context, generation());
  if (std::exchange(last_added, current) != current) add(context);
  if (stream_captures_.maybe_active() && stream != CU_STREAM_PER_THREAD)
    add_stream(context, stream);
  ++uses_;
  return true;
}

std::set<CUdevice> Contexts::devices() {
  const std::lock_guard lock(mutex_);
  return devices_;
}

void Contexts::record_current_device() {
  const Driver& driver = Driver::installed();
  CUdevice device = 0;
  if (driver.context_device(&device) != CUDA_SUCCESS) return;
  {
    const std::lock_guard lock(mutex_);
    if (!devices_.insert(device).second) return;
  }
  int multiprocessors = 0;
  driver.device_attribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
  journal_.append(journal::Device{journal_.intern(driver.name_of(device)),
                                  static_cast<std::uint32_t>(device),
                                  static_cast<std::uint32_t>(multiprocessors)});
}

/// Waiting for the whole context would invalidate a graph that is being captured, so during a
/// capture this waits for the other streams one by one.
CUresult Contexts::synchronize_current(Streams streams) const {
  const Driver& driver = Driver::installed();
  if (!stream_captures_.maybe_active()) return driver.synchronize_context();
  streams.insert(CU_STREAM_LEGACY);
  for (CUstream stream : streams) {
    if (stream_captures_.includes(stream)) continue;
    const CUresult result = driver.synchronize_stream(stream);
    if (is_fault(result)) return result;
  }
  return CUDA_SUCCESS;
}

CUresult Contexts::synchronize_all() {
  std::unique_lock lock(mutex_);
  const auto contexts = live_;
  lock.unlock();

  const Driver& driver = Driver::installed();
  const InternalCalls internal;
  CUresult fault = CUDA_SUCCESS;
  for (const auto& [context, streams] : contexts) {
    if (driver.set_context(context) != CUDA_SUCCESS) continue;
    record_current_device();
    const CUresult result = synchronize_current(streams);
    if (is_fault(result)) fault = result;
    driver.set_context(nullptr);
  }
  return fault;
}

}  // namespace gpuharness::intercept
