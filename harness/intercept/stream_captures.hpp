#pragma once

#include <cuda.h>

#include <atomic>

namespace gpuharness::intercept {

/// Knows whether the program is capturing streams into a graph. While it is, a launch on such a
/// stream runs nothing, and waiting for the whole device would invalidate the graph.
class StreamCaptures {
 public:
  /// CUPTI's callbacks and the redirected entry points both report here. When both are active, each
  /// beginning and each end is counted twice, which comes out the same.
  void began() { ++active_; }
  void ended() { --active_; }

  /// This may stay true after a capture has ended with an error, but is never false during one.
  bool maybe_active() const { return active_.load(std::memory_order_relaxed) > 0; }

  /// Whether work on `stream` is being captured, or the stream must not be used because of another
  /// stream's capture. The driver is asked only while a capture may be active.
  bool includes(CUstream stream) const { return maybe_active() && ask_driver(stream); }

 private:
  static bool ask_driver(CUstream stream);

  std::atomic<int> active_{0};
};

}  // namespace gpuharness::intercept
