#pragma once

#include <cuda.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>

#include "common/journal/writer.hpp"
#include "harness/intercept/stream_captures.hpp"

namespace gpuharness::intercept {

/// The program's live CUDA contexts and their streams, which the harness waits for at the end of a
/// case. No lock is held during a driver call, because the driver calls back into this class.
class Contexts {
 public:
  Contexts(journal::Writer& journal, StreamCaptures& stream_captures)
      : journal_(journal), stream_captures_(stream_captures) {}

  void add(CUcontext context);
  bool has(CUcontext context);
  void add_stream(CUcontext context, CUstream stream);

  /// These two must be called before the driver destroys the handle. They also end its captures.
  void remove(CUcontext context);
  void remove_stream(CUstream stream);

  /// Forgets every context, for when their destruction could no longer be seen.
  void clear();

  /// Notes that the calling thread's context may have been given work, which is how the harness
  /// learns of it without CUPTI. Returns whether the thread has a context.
  /// `stream` is where the work went, which matters only during a capture.
  bool note_use_of_current(CUstream stream = CU_STREAM_LEGACY);
  /// How often note_use_of_current() has found a context.
  std::uint64_t uses() const { return uses_; }

  /// This number changes whenever a context or stream is destroyed. A thread that caches handles
  /// must then forget them, because the driver may give the same address to a new one.
  std::uint32_t generation() const { return generation_.load(std::memory_order_relaxed); }

  /// Blocks until every context is idle, and returns a device fault if one has happened. It changes
  /// the calling thread's context, so it belongs on a helper thread.
  CUresult synchronize_all();

  /// The devices that synchronize_all() has waited for.
  std::set<CUdevice> devices();

 private:
  using Streams = std::set<CUstream>;

  void record_current_device();
  CUresult synchronize_current(Streams streams) const;

  journal::Writer& journal_;
  StreamCaptures& stream_captures_;
  std::mutex mutex_;
  std::map<CUcontext, Streams> live_;
  std::set<CUdevice> devices_;
  std::atomic<std::uint32_t> generation_{1};
  std::atomic<std::uint64_t> uses_{0};
};

}  // namespace gpuharness::intercept
