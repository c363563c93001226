#pragma once

#include <cuda.h>

#include <atomic>
#include <map>
#include <mutex>

namespace gpuharness::intercept {

/// Knows whether the program is capturing streams into a graph. While it is, a launch on such a
/// stream runs nothing, and waiting for the whole device would invalidate the graph.
///
/// CUPTI's callbacks and the redirected entry points may both report the same event here, which
/// does no harm. Streams must be explicit handles.
class StreamCaptures {
 public:
  void began(CUstream stream);

  /// Call this after cuStreamEndCapture, whatever its result, because most of its errors end the
  /// capture too.
  void may_have_ended(CUstream stream);

  /// A capture also ends when its stream or its context is destroyed.
  void stream_ended(CUstream stream);
  void context_ended(CUcontext context);

  bool maybe_active() const { return any_open_.load(std::memory_order_relaxed); }

  /// Whether work on `stream` is being captured, or the stream must not be used because of another
  /// stream's capture. The driver is asked only while a capture may be active.
  bool includes(CUstream stream) const { return maybe_active() && ask_driver(stream); }

 private:
  static bool ask_driver(CUstream stream);

  std::mutex mutex_;
  std::map<const void*, CUcontext> context_by_stream_;  ///< The streams on which captures began.
  std::atomic<bool> any_open_{false};
};

}  // namespace gpuharness::intercept
