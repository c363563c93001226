#include "harness/capture/gpu_health.hpp"

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include "common/journal/writer.hpp"
#include "common/os/helper_thread.hpp"
#include "common/os/text.hpp"
#include "harness/intercept/contexts.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::capture::gpu_health {
namespace {

constexpr auto sample_every = std::chrono::milliseconds(20);

// From nvml.h, which is not part of every toolkit.
constexpr std::array<std::pair<unsigned long long, const char*>, 5> slowdowns{{
    {0x4, "its power cap"},
    {0x8, "a hardware slowdown"},
    {0x20, "heat"},
    {0x40, "a thermal slowdown"},
    {0x80, "the power brake"},
}};
using ProcessInfo = std::array<std::uint64_t, 3>;

class Watcher {
 public:
  Watcher() {
    if (call("nvmlInit_v2")) {
      os::start_helper_thread([this] {
        for (;; std::this_thread::sleep_for(sample_every)) sample();
      });
    }
  }

  void begin() {
    const std::lock_guard lock(mutex_);
    reasons_ = 0;
    others_ = 0;
    watching_ = true;
  }

  void end() {
    sample();  // A short loop may have had none.
    const std::lock_guard lock(mutex_);
    watching_ = false;
    os::Strings causes;
    for (const auto& [bit, cause] : slowdowns) {
      if ((reasons_ & bit) != 0) causes.emplace_back(cause);
    }
    const auto report = [](const std::string& text) {
      journal::notice(journal::NoticeKind::finding, text);
    };
    if (!causes.empty()) {
      report("gpu-throttled: the GPU was slowed by " + os::join(causes, " and ") +
             " during the capture pass; gpu_time may be too high");
    }
    if (others_ > 0) {
      report("gpu-shared: " + os::counted(others_, "other process", "other processes") +
             " used the GPU during the capture pass; measure on an idle one");
    }
  }

 private:
  template <class... Args>
  bool call(const char* symbol, Args... args) const {
    void* entry = library_ != nullptr ? dlsym(library_, symbol) : nullptr;
    return entry != nullptr && reinterpret_cast<int (*)(Args...)>(entry)(args...) == 0;
  }

  /// By bus id, because NVML numbers devices without regard to CUDA_VISIBLE_DEVICES.
  void* handle_of(CUdevice device) {
    const auto [entry, is_new] = handles_.try_emplace(device);
    if (is_new) {
      const OwnCalls own;
      std::array<char, 32> bus{};
      Driver::get()->call("cuDeviceGetPCIBusId", bus.data(), static_cast<int>(bus.size()), device);
      call("nvmlDeviceGetHandleByPciBusId_v2", bus.data(), &entry->second);
    }
    return entry->second;
  }

  void sample() {
    const std::lock_guard lock(mutex_);
    if (!watching_) return;
    for (const CUdevice device : contexts::devices()) {
      void* handle = handle_of(device);
      if (handle == nullptr) continue;
      unsigned long long reasons = 0;
      if (!call("nvmlDeviceGetCurrentClocksEventReasons", handle, &reasons)) {
        call("nvmlDeviceGetCurrentClocksThrottleReasons", handle, &reasons);
      }
      reasons_ |= reasons;
      std::array<ProcessInfo, 128> processes{};
      unsigned count = processes.size();
      if (call("nvmlDeviceGetComputeRunningProcesses_v3", handle, &count, processes.data()) &&
          count > 1) {
        others_ = std::max(others_, count - 1);
      }
    }
  }

  void* library_ = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  std::mutex mutex_;
  std::map<CUdevice, void*> handles_;
  bool watching_ = false;
  unsigned long long reasons_ = 0;
  unsigned others_ = 0;
};

Watcher& watcher() {
  static auto* const instance = new Watcher;
  return *instance;
}

}  // namespace

void begin() { watcher().begin(); }
void end() { watcher().end(); }

}  // namespace gpuharness::capture::gpu_health
