#include "debughooks/launch_wait.hpp"

#include <memory>
#include <thread>

#include "harness/intercept/driver.hpp"

namespace gpuharness::debughooks {

CUresult LaunchWait::until_idle(const intercept::LaunchCall& launch) const {
  const auto& driver = intercept::Driver::installed();
  const intercept::InternalCalls internal;
  CUcontext context = nullptr;
  driver.current_context(&context);
  if (context != nullptr && !process_.stream_captures.maybe_active()) {
    const auto result = std::make_shared<CUresult>();
    const auto job = [&driver, context, result] {
      driver.set_context(context);
      *result = driver.synchronize_context();
      driver.set_context(nullptr);
    };
    return process_.bounded_calls.run(job, limit_) ? *result : CUDA_SUCCESS;
  }
  // The stream is polled from this thread, because it may be this thread's own default stream.
  for (const os::Stopwatch watch; watch.elapsed() < limit_; std::this_thread::yield()) {
    const CUresult result = driver.query_stream(launch.stream);
    if (result != CUDA_ERROR_NOT_READY) return result;
  }
  return CUDA_SUCCESS;
}

}  // namespace gpuharness::debughooks
