#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "harness/intercept/bounded_calls.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/interceptor.hpp"

namespace gpuharness::intercept {

/// Measures how much of a GPU's memory this process needs, so that `ctest -j` can tell which tests
/// fit on the GPU together. It works without CUPTI and never creates a context.
class MemoryFootprint : public Interceptor {
 public:
  enum class Devices { none, first, several };

  struct Use {
    Devices devices = Devices::none;
    /// The peak of the program's allocations, counting any request that the driver refused.
    std::uint64_t allocated_bytes = 0;
    /// The most that the device held in addition: the context, code, stacks and pools, but also
    /// other processes' memory. It is 0 if it is not known.
    std::uint64_t overhead_bytes = 0;
  };

  /// The device's free memory says something about this process only if it is `alone` there.
  /// Any thread may call `on_refusal`, each time that the driver runs out of device memory.
  MemoryFootprint(const Driver& driver, BoundedCalls& bounded_calls, bool alone,
                  std::function<void()> on_refusal = {})
      : Interceptor(on_refusal ? memory_calls | launch_calls : memory_calls),
        driver_(driver),
        bounded_calls_(bounded_calls),
        alone_(alone),
        on_refusal_(std::move(on_refusal)) {}

  CUresult launch(const LaunchCall& call, Next next) override;
  CUresult allocate(const AllocationCall& call, Next next) override;
  CUresult reserve(const ReserveCall& call, Next next) override;
  CUresult release(const ReleaseCall& call, Next next) override;

  Use so_far();

 private:
  CUresult note_if_refused(CUresult result) const;
  bool count_request(std::uint64_t address, std::uint64_t bytes, bool granted);
  void note_device(Devices devices, std::uint64_t used_bytes);
  void sample_current_device();
  void sample_first_device();

  const Driver& driver_;
  BoundedCalls& bounded_calls_;
  const bool alone_;
  const std::function<void()> on_refusal_;
  std::optional<os::Stopwatch> since_last_sample_;
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::uint64_t> bytes_at_address_;
  std::uint64_t live_bytes_ = 0;
  Use use_;
};

}  // namespace gpuharness::intercept
