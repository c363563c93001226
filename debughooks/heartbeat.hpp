#pragma once

#include <chrono>

#include "common/os/clock.hpp"

namespace gpuharness::debughooks {

/// Decides when a process gives cuda-gdb a stop on the host, on its way to a store.
///
/// On a shared GPU, cuda-gdb can stay in `continue` for good, and such a stop usually ends that.
/// But when cuda-gdb goes on from it, the kernel can run past its breakpoints. So there is a beat
/// only when cuda-gdb has not stopped the process for several seconds.
class Heartbeat {
 public:
  static constexpr std::chrono::milliseconds step{50};
  static constexpr std::chrono::seconds longest_run{5};

  /// `slept` is how long a sleep of one step has taken. It takes longer if cuda-gdb stops the
  /// process meanwhile.
  bool is_due_after(os::Seconds slept) {
    run_ = slept > 2 * step ? os::Seconds{} : run_ + slept;
    if (run_ < longest_run) return false;
    run_ = {};
    return true;
  }

 private:
  os::Seconds run_{};
};

}  // namespace gpuharness::debughooks
