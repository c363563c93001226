#pragma once

#include <optional>
#include <string>

#include "common/settings/settings.hpp"

namespace gpuharness::supervisor {

/// When a case counts as hung: after GPUHARNESS_HANG_SECONDS, or just before CTest would kill the
/// run and everything in it. One object serves all processes of a run.
class Deadlines {
 public:
  struct Expiry {
    std::string cause;
    bool hung;  ///< Otherwise the run has already had its hang, and is simply out of time.
  };

  void configure(const settings::Settings& settings);
  bool any() const { return each_ || ctest_; }

  /// Starts the clock of a case or of a stretch of set-up.
  void restart() { phase_ = os::Stopwatch(); }
  void suspend_until_restart() { phase_.reset(); }

  /// Once it has given a hang for CTest's timeout, it allows a little more time for the rest.
  std::optional<Expiry> check();

  /// The part of `wanted` that a replay may take without endangering the rest of the run.
  os::Seconds allowance(os::Seconds wanted) const;

 private:
  std::optional<os::Seconds> each_;
  bool is_setting_ = false;
  std::optional<os::Seconds> ctest_;
  os::Seconds margin_{};
  os::Stopwatch run_;
  std::optional<os::Stopwatch> phase_ = os::Stopwatch();
  int ctest_expiries_ = 0;
};

}  // namespace gpuharness::supervisor
