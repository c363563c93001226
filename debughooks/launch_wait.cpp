#include "debughooks/launch_wait.hpp"

#include <thread>

#include "harness/intercept/driver.hpp"

namespace gpuharness::debughooks {

std::optional<CUresult> LaunchWait::result_within_limit(const intercept::LaunchCall& launch) const {
  const auto& driver = intercept::Driver::installed();
  const intercept::InternalCalls internal;
  CUcontext context = nullptr;
  driver.current_context(&context);
  if (context != nullptr && !process_.stream_captures.maybe_active())
    return process_.wait_for_context(context, limit_);
  // The stream is polled from this thread, because it may be this thread's own default stream.
  for (const os::Stopwatch watch; watch.elapsed() < limit_; std::this_thread::yield()) {
    const CUresult result = driver.query_stream(launch.stream);
    if (result != CUDA_ERROR_NOT_READY) return result;
  }
  return std::nullopt;
}

}  // namespace gpuharness::debughooks
