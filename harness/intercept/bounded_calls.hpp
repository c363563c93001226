#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "common/os/clock.hpp"

namespace gpuharness::intercept {

/// Gives a time limit to driver and CUPTI calls, which have none of their own, by making them on a
/// helper thread. There they also leave the test thread's context and last error untouched.
/// A helper whose job is late cannot be interrupted, so it is abandoned and a new one is started.
class BoundedCalls {
 public:
  /// Returns whether `job` finished within `limit`. A late job goes on running, so it must own
  /// whatever it uses. `give_up` is asked ten times a second, and may end the wait early.
  bool run(std::function<void()> job, os::Seconds limit, const std::function<bool()>& give_up = {});

 private:
  class Helper;

  std::shared_ptr<Helper> take_helper();

  std::mutex mutex_;
  std::vector<std::shared_ptr<Helper>> idle_;
};

}  // namespace gpuharness::intercept
