#include "harness/intercept/contexts.hpp"

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "common/journal/writer.hpp"
#include "harness/capture/attribution.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/faults.hpp"
#include "harness/intercept/graph_capture.hpp"

namespace gpuharness::capture::contexts {
namespace {

using Streams = std::set<CUstream>;

struct Registry {
  std::mutex mutex;
  std::map<CUcontext, Streams> live;
  std::set<CUdevice> described;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

std::atomic<std::uint32_t> deaths{1};

void describe_current_device(const Driver& driver) {
  CUdevice device = 0;
  if (driver.context_device(&device) != CUDA_SUCCESS) return;
  {
    const std::lock_guard lock(registry().mutex);
    if (!registry().described.insert(device).second) return;
  }
  std::array<char, 256> name{};
  int multiprocessors = 0;
  driver.device_name(name.data(), name.size() - 1, device);
  driver.device_attribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
  journal::append(journal::Device{journal::intern(name.data()), static_cast<std::uint32_t>(device),
                                  static_cast<std::uint32_t>(multiprocessors)});
}

CUresult synchronize_current(const Driver& driver, Streams streams) {
  if (!graph_capture::maybe_active()) return driver.synchronize_context();
  streams.insert(CU_STREAM_LEGACY);
  for (CUstream stream : streams) {
    if (graph_capture::includes(stream)) continue;
    const CUresult result = driver.synchronize_stream(stream);
    if (faults::is_fault(result)) return result;
  }
  return CUDA_SUCCESS;
}

}  // namespace

void add(CUcontext context) {
  const std::lock_guard lock(registry().mutex);
  registry().live.try_emplace(context);
}

bool note_current() {
  thread_local std::pair<CUcontext, std::uint32_t> known;
  const OwnCalls own;
  CUcontext context = nullptr;
  Driver::get()->current_context(&context);
  if (context == nullptr) return false;
  if (const std::pair now(context, generation()); std::exchange(known, now) != now) add(context);
  attribution::saw_launch();
  return true;
}

void remove(CUcontext context) {
  const std::lock_guard lock(registry().mutex);
  registry().live.erase(context);
  ++deaths;
}

void add_stream(CUcontext context, CUstream stream) {
  const std::lock_guard lock(registry().mutex);
  registry().live[context].insert(stream);
}

void remove_stream(CUcontext context, CUstream stream) {
  const std::lock_guard lock(registry().mutex);
  const auto found = registry().live.find(context);
  if (found != registry().live.end()) found->second.erase(stream);
  ++deaths;
}

std::set<CUdevice> devices() {
  const std::lock_guard lock(registry().mutex);
  return registry().described;
}

std::uint32_t generation() { return deaths.load(std::memory_order_relaxed); }

CUresult synchronize_all() {
  const auto snapshot = [] {
    const std::lock_guard lock(registry().mutex);
    return registry().live;
  }();
  const Driver& driver = *Driver::get();
  const OwnCalls own;
  CUresult fault = CUDA_SUCCESS;
  for (const auto& [context, streams] : snapshot) {
    if (driver.set_context(context) != CUDA_SUCCESS) continue;
    describe_current_device(driver);
    const CUresult result = synchronize_current(driver, streams);
    if (faults::is_fault(result)) fault = result;
    driver.set_context(nullptr);
  }
  return fault;
}

}  // namespace gpuharness::capture::contexts
