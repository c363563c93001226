#include "harness/intercept/footprint.hpp"

#include <mutex>
#include <unordered_map>

#include "harness/intercept/allocations.hpp"
#include "harness/intercept/bounded.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::capture::footprint {
namespace {

class Account : public allocations::Observer {
 public:
  explicit Account(bool alone) : alone_(alone) {}

  void allocated(std::uint64_t address, std::uint64_t bytes, bool granted) override {
    bool is_peak = false;
    {
      const std::lock_guard lock(mutex_);
      if (address != 0) live_ -= std::exchange(sizes_[address], bytes);  // A reset frees silently.
      const auto wanted = live_ + std::min<std::uint64_t>(bytes, 1ULL << 50);
      is_peak = wanted > use_.allocated;
      use_.allocated = std::max(use_.allocated, wanted);
      if (granted) live_ = wanted;
    }
    if (is_peak) look_at_current_device();
  }

  void released(std::uint64_t address) override {
    const std::lock_guard lock(mutex_);
    if (const auto entry = sizes_.extract(address)) live_ -= entry.mapped();
  }

  Use so_far() {
    const Driver& driver = *Driver::get();
    const OwnCalls own;
    int count = 0;
    // It fails if the program has not started CUDA.
    if (driver.call("cuDeviceGetCount", &count) == CUDA_SUCCESS) note(Devices::first, 0);
    for (CUdevice device = 0; device < count; ++device) {
      unsigned flags = 0;
      int active = 0;
      driver.call("cuDevicePrimaryCtxGetState", device, &flags, &active);
      if (active != 0 && device > 0) note(Devices::several, 0);
      if (active != 0 && device == 0) look_at_first_device();
    }
    const std::lock_guard lock(mutex_);
    return use_;
  }

 private:
  void note(Devices devices, std::uint64_t used) {
    const std::lock_guard lock(mutex_);
    use_.devices = std::max(use_.devices, devices);
    // Not less the live bytes: a pool keeps what was freed, and the peak has counted that.
    use_.besides = std::max(use_.besides, used - std::min(used, use_.allocated));
  }

  void look_at_current_device() {
    const OwnCalls own;
    CUdevice device = 0;
    std::size_t free = 0;
    std::size_t total = 0;
    Driver::get()->context_device(&device);
    if (alone_) Driver::get()->call("cuMemGetInfo_v2", &free, &total);
    note(device == 0 ? Devices::first : Devices::several, total - free);
  }

  /// A program that only launches kernels has a context and stacks all the same.
  void look_at_first_device() {
    if (!alone_ || (since_look_ && since_look_->elapsed() < os::Seconds(0.01))) return;
    since_look_.emplace();
    const auto look = [this] {
      const Driver& driver = *Driver::get();
      const OwnCalls own;
      CUcontext context = nullptr;
      if (driver.call("cuDevicePrimaryCtxRetain", &context, CUdevice{0}) != CUDA_SUCCESS) return;
      driver.set_context(context);
      look_at_current_device();
      driver.set_context(nullptr);
      driver.call("cuDevicePrimaryCtxRelease_v2", CUdevice{0});
    };
    run_bounded(look, os::Seconds(1));
  }

  const bool alone_;
  std::optional<os::Stopwatch> since_look_;
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::uint64_t> sizes_;
  std::uint64_t live_ = 0;
  Use use_;
};

Account* account = nullptr;

}  // namespace

void start(bool alone) {
  auto* fresh = new Account(alone);
  allocations::observe(*fresh);
  account = fresh;
}

Use so_far() { return account != nullptr ? account->so_far() : Use{}; }

}  // namespace gpuharness::capture::footprint
