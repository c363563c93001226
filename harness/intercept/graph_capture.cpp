#include "harness/intercept/graph_capture.hpp"

#include <atomic>
#include <utility>

#include "harness/intercept/driver.hpp"
#include "harness/intercept/entry_points.hpp"

namespace gpuharness::capture::graph_capture {
namespace {
std::atomic<int> active{0};

template <void (*Then)(), class... Args>
CUresult on_success(CUresult (*original)(Args...), bool /*per_thread*/, Args... args) {
  const CUresult result = original(args...);
  if (result == CUDA_SUCCESS) Then();
  return result;
}

}  // namespace

void watch() {
  static bool done = false;
  if (std::exchange(done, true)) return;
  Wrapped<&on_success<began, CUstream, int>>::install("cuStreamBeginCapture_v2",
                                                      "cuStreamBeginCapture_v2_ptsz");
  Wrapped<&on_success<began, CUstream, CUgraph, void*, void*, std::size_t, int>>::install(
      "cuStreamBeginCaptureToGraph", "cuStreamBeginCaptureToGraph_ptsz");
  Wrapped<&on_success<ended, CUstream, CUgraph*>>::install("cuStreamEndCapture",
                                                           "cuStreamEndCapture_ptsz");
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
