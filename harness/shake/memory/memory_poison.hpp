#pragma once

#include <unordered_map>

#include "harness/shake/shaker.hpp"

namespace gpuharness::shake {

/// These bytes read as NaN in every floating-point type, and as -1 in every integer type.
constexpr std::uint8_t poison_byte = 0xff;

/// GPUHARNESS_SHAKE=memory, for global memory. It fills new memory, which is usually zero and so
/// hides a missing initialisation, and freed memory, which usually keeps its content.
class MemoryPoison : public intercept::Interceptor {
 public:
  /// Filling managed memory makes it resident, and a program may reserve far more than it uses.
  static constexpr std::size_t largest_managed_fill = 256 << 20;
  /// The driver unmaps a larger block when it is freed, unless that is done in a stream.
  static constexpr std::size_t largest_freed_fill = 2 << 20;

  explicit MemoryPoison(Shaker& shaker)
      : Interceptor(intercept::memory_calls | intercept::context_calls), shaker_(shaker) {}

  CUresult allocate(const intercept::AllocationCall& call, intercept::Next next) override;
  CUresult release(const intercept::ReleaseCall& call, intercept::Next next) override;
  CUresult destroy_context(const intercept::DestroyContextCall& call,
                           intercept::Next next) override;
  void note_mapping(const intercept::NewMapping& mapping) override;

 private:
  struct Live {
    std::size_t bytes;
    bool is_stream_ordered;
    CUcontext context;
  };

  /// Without a stream it returns when the memory is filled.
  void fill(journal::Operation occasion, CUdeviceptr address, std::size_t bytes, CUstream stream,
            journal::MemoryKind kind = journal::MemoryKind::device);

  Shaker& shaker_;
  std::mutex mutex_;
  std::unordered_map<CUdeviceptr, Live> live_;
};

}  // namespace gpuharness::shake
