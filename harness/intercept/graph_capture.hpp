#pragma once

#include <cuda.h>

/// Stream capture, in which launches run nothing and a device-wide wait would void the graph.
namespace gpuharness::capture::graph_capture {

void began();
void ended();

/// Calls those two without CUPTI's help. Beside it, each capture is counted twice, and so is its
/// end.
void watch();

/// May be true after the last capture has ended badly, but is never false during one.
bool maybe_active();

/// Whether work on `stream` is being captured, or may not be touched because of a capture.
bool includes(CUstream stream);

/// The handle that means to any entry point what `stream` means to a per-thread ("_ptsz") one.
inline CUstream explicit_stream(CUstream stream, bool per_thread) {
  if (stream != nullptr) return stream;
  return per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

}  // namespace gpuharness::capture::graph_capture
