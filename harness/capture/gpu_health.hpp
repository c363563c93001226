#pragma once

#include <map>
#include <mutex>

#include "harness/intercept/process_state.hpp"

namespace gpuharness::capture {

/// Watches through NVML for what would distort a benchmark: a throttled GPU, or another process on
/// it. It changes nothing on the GPU, and without NVML it does nothing. It samples on a thread of
/// its own, so it must never be destroyed.
class GpuHealth {
 public:
  explicit GpuHealth(intercept::ProcessState& process);

  void begin_watching();

  /// Records a finding for each kind of trouble that was seen since begin_watching().
  void end_watching();

 private:
  /// Calls an NVML function by name, and returns whether it exists and succeeded.
  template <class... Args>
  bool nvml(const char* symbol, Args... args) const;
  void* nvml_handle_of(CUdevice device);
  void sample();

  intercept::ProcessState& process_;
  void* library_;
  std::mutex mutex_;
  std::map<CUdevice, void*> nvml_handles_;
  bool watching_ = false;
  unsigned long long throttle_reasons_ = 0;
  unsigned other_processes_ = 0;
};

}  // namespace gpuharness::capture
