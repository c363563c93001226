#pragma once

#include "harness/intercept/driver.hpp"
#include "harness/intercept/interceptor.hpp"
#include "harness/intercept/stream_captures.hpp"

namespace gpuharness::shake {

/// GPUHARNESS_SHAKE=memory. It fills each new device allocation with 0xff bytes, which read as NaN
/// in every floating-point type and as -1 in every integer type. New memory is usually zero, and
/// that hides a missing initialisation.
class MemoryPoison : public intercept::Interceptor {
 public:
  /// Filling managed memory makes it resident, and a program may reserve far more than it uses.
  static constexpr std::size_t largest_managed_fill = 256 << 20;

  MemoryPoison(const intercept::Driver& driver, const intercept::StreamCaptures& stream_captures)
      : Interceptor(intercept::memory_calls), driver_(driver), stream_captures_(stream_captures) {}

  CUresult allocate(const intercept::AllocationCall& call, intercept::Next next) override;

 private:
  void fill(const intercept::AllocationCall& call, CUstream stream) const;
  void fill_and_wait(const intercept::AllocationCall& call) const;

  const intercept::Driver& driver_;
  const intercept::StreamCaptures& stream_captures_;
};

}  // namespace gpuharness::shake
