#include "harness/shake/memory_poison.hpp"

#include "harness/intercept/allocation_tracker.hpp"

namespace gpuharness::shake {

void MemoryPoison::fill(const intercept::AllocationCall& call, CUstream stream) const {
  driver_.call("cuMemsetD8Async", *call.address, std::uint8_t{0xff}, call.bytes, stream);
}

/// This uses a stream of its own, because waiting on one of the program's would hide its races.
void MemoryPoison::fill_and_wait(const intercept::AllocationCall& call) const {
  CUstream stream = nullptr;
  if (driver_.call("cuStreamCreate", &stream, unsigned{CU_STREAM_NON_BLOCKING}) != CUDA_SUCCESS)
    return;
  fill(call, stream);
  driver_.synchronize_stream(stream);
  driver_.call("cuStreamDestroy_v2", stream);
}

CUresult MemoryPoison::allocate(const intercept::AllocationCall& call, intercept::Next next) {
  using journal::MemoryKind;
  const CUresult result = next();
  if (!call.is_addressable || !intercept::has_allocated(call, result, stream_captures_))
    return result;
  if (call.kind == MemoryKind::pinned) return result;
  if (call.kind == MemoryKind::managed && call.bytes > largest_managed_fill) return result;

  const intercept::InternalCalls internal;
  if (call.stream != nullptr) {
    fill(call, call.stream);  // The program may use the memory only after this stream's work.
  } else {
    fill_and_wait(call);
  }
  return result;
}

}  // namespace gpuharness::shake
