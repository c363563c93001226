#include "harness/capture/graph_capture.hpp"

#include <atomic>

#include "harness/capture/driver.hpp"

namespace gpuharness::capture::graph_capture {
namespace {
std::atomic<int> active{0};
}

void began() { ++active; }
void ended() { --active; }
bool maybe_active() { return active.load(std::memory_order_relaxed) > 0; }

bool includes(CUstream stream) {
  if (!maybe_active()) return false;
  const OwnCalls own;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUresult result = Driver::get()->stream_is_capturing(stream, &status);
  return result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace gpuharness::capture::graph_capture
