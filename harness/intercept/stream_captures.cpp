#include "harness/intercept/stream_captures.hpp"

#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {

bool StreamCaptures::ask_driver(CUstream stream) {
  const InternalCalls internal;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUresult result = Driver::installed().stream_is_capturing(stream, &status);
  return result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace gpuharness::intercept
