#include "harness/intercept/stream_captures.hpp"

#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {
namespace {

/// CU_STREAM_PER_THREAD means a different stream on each thread.
const void* identity_of(CUstream stream) {
  thread_local const char default_stream_of_this_thread = 0;
  if (stream == CU_STREAM_PER_THREAD) return &default_stream_of_this_thread;
  return stream;
}

}  // namespace

void StreamCaptures::began(CUstream stream) {
  CUcontext context = nullptr;
  {
    const InternalCalls internal;
    Driver::installed().call("cuStreamGetCtx", stream, &context);
  }
  const std::lock_guard lock(mutex_);
  context_by_stream_[identity_of(stream)] = context;
  any_open_ = true;
}

void StreamCaptures::may_have_ended(CUstream stream) {
  if (!includes(stream)) stream_ended(stream);
}

void StreamCaptures::stream_ended(CUstream stream) {
  if (!maybe_active()) return;
  const std::lock_guard lock(mutex_);
  context_by_stream_.erase(identity_of(stream));
  any_open_ = !context_by_stream_.empty();
}

void StreamCaptures::context_ended(CUcontext context) {
  const std::lock_guard lock(mutex_);
  std::erase_if(context_by_stream_, [&](const auto& entry) { return entry.second == context; });
  any_open_ = !context_by_stream_.empty();
}

bool StreamCaptures::ask_driver(CUstream stream) {
  const InternalCalls internal;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUresult result = Driver::installed().stream_is_capturing(stream, &status);
  return result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace gpuharness::intercept
