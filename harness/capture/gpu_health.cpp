#include "harness/capture/gpu_health.hpp"

#include <dlfcn.h>

#include <array>
#include <thread>

#include "common/os/helper_thread.hpp"
#include "common/os/text.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::capture {
namespace {

constexpr auto sample_every = std::chrono::milliseconds(20);

// Not every toolkit has nvml.h, so its throttle reasons and one struct's size are repeated here.
constexpr std::array<std::pair<unsigned long long, const char*>, 5> throttle_causes{{
    {0x4, "its power cap"},
    {0x8, "a hardware slowdown"},
    {0x20, "heat"},
    {0x40, "a thermal slowdown"},
    {0x80, "the power brake"},
}};
using NvmlProcessInfo = std::array<std::uint64_t, 3>;

}  // namespace

template <class... Args>
bool GpuHealth::nvml(const char* symbol, Args... args) const {
  void* entry = library_ != nullptr ? dlsym(library_, symbol) : nullptr;
  return entry != nullptr && reinterpret_cast<int (*)(Args...)>(entry)(args...) == 0;
}

GpuHealth::GpuHealth(intercept::ProcessState& process)
    : process_(process), library_(dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL)) {
  if (!nvml("nvmlInit_v2")) return;
  os::start_helper_thread([this] {
    for (;; std::this_thread::sleep_for(sample_every)) sample();
  });
}

void GpuHealth::begin_watching() {
  const std::lock_guard lock(mutex_);
  throttle_reasons_ = 0;
  other_processes_ = 0;
  watching_ = true;
}

void GpuHealth::end_watching() {
  sample();  // A short loop may have ended before the thread took any sample.
  const std::lock_guard lock(mutex_);
  watching_ = false;
  os::Strings causes;
  for (const auto& [bit, cause] : throttle_causes) {
    if ((throttle_reasons_ & bit) != 0) causes.emplace_back(cause);
  }
  if (!causes.empty()) {
    process_.journal.notice(journal::NoticeKind::finding,
                            "gpu-throttled: the GPU was slowed by " + os::join(causes, " and ") +
                                " during the capture pass; gpu_time may be too high");
  }
  if (other_processes_ > 0) {
    process_.journal.notice(
        journal::NoticeKind::finding,
        "gpu-shared: " + os::counted(other_processes_, "other process", "other processes") +
            " used the GPU during the capture pass; measure on an idle one");
  }
}

/// The device is found by its PCI bus id, because NVML's numbering ignores CUDA_VISIBLE_DEVICES.
void* GpuHealth::nvml_handle_of(CUdevice device) {
  const auto [entry, is_new] = nvml_handles_.try_emplace(device);
  if (is_new) {
    const intercept::InternalCalls internal;
    std::array<char, 32> bus{};
    intercept::Driver::installed().call("cuDeviceGetPCIBusId", bus.data(),
                                        static_cast<int>(bus.size()), device);
    nvml("nvmlDeviceGetHandleByPciBusId_v2", bus.data(), &entry->second);
  }
  return entry->second;
}

void GpuHealth::sample() {
  const std::lock_guard lock(mutex_);
  if (!watching_) return;
  for (const CUdevice device : process_.contexts.devices()) {
    void* handle = nvml_handle_of(device);
    if (handle == nullptr) continue;
    unsigned long long reasons = 0;
    // Older drivers have only the second name for this function.
    if (!nvml("nvmlDeviceGetCurrentClocksEventReasons", handle, &reasons))
      nvml("nvmlDeviceGetCurrentClocksThrottleReasons", handle, &reasons);
    throttle_reasons_ |= reasons;

    std::array<NvmlProcessInfo, 128> processes{};
    unsigned count = processes.size();
    if (nvml("nvmlDeviceGetComputeRunningProcesses_v3", handle, &count, processes.data()) &&
        count > 1) {
      other_processes_ = std::max(other_processes_, count - 1);
    }
  }
}

}  // namespace gpuharness::capture
