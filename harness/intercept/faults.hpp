#pragma once

#include <atomic>
#include <cstdint>

#include "common/journal/writer.hpp"

namespace gpuharness::intercept {

/// Whether a result code reports a device fault, after which its context runs nothing more. The
/// code may be the driver's or the runtime's, because both give these errors the same numbers.
bool is_fault(int result);

/// Records the first device fault that the process sees. Every later CUDA call only repeats it.
class Faults {
 public:
  explicit Faults(journal::Writer& journal) : journal_(journal) {}

  /// Returns whether `result` is a fault, and records it if it is the first. `guilty_launch` is the
  /// number of the launch that caused it, or 0 if that is not certain.
  bool check(int result, std::uint64_t guilty_launch = 0);

  bool seen() const { return seen_; }

  /// The harness has given up waiting for the current scope's work. Until note_device_idle(), any
  /// fault may be that work's, and its record says so.
  void note_work_left_running();
  void note_device_idle() { left_running_in_ = 0; }

 private:
  journal::Writer& journal_;
  std::atomic<bool> seen_{false};
  std::atomic<journal::ScopeId> left_running_in_{0};
};

}  // namespace gpuharness::intercept
