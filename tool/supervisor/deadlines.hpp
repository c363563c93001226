#pragma once

#include <functional>
#include <optional>
#include <string>

#include "common/settings/settings.hpp"

namespace gpuharness::supervisor {

/// The timeouts of the CTest test that this run is, as far as it has any.
struct CtestTimeouts {
  std::optional<os::Seconds> of_test;
  std::optional<os::Seconds> of_each_case;  ///< Only a batch has this.

  /// Reads the variables that gpuharness's CTest scripts set.
  static CtestTimeouts from_environment();
};

/// Says when a case counts as hung: after GPUHARNESS_HANG_SECONDS, or just before CTest would kill
/// the run and all evidence with it. One object serves all processes of a run.
class Deadlines {
 public:
  /// Gives the time since the run began.
  using Clock = std::function<os::Seconds()>;

  struct Expiry {
    std::string cause;
    /// If this is false, the run has already had its hang for CTest's timeout, and is out of time.
    bool is_hang = true;
  };

  explicit Deadlines(CtestTimeouts timeouts, Clock clock = real_clock())
      : timeouts_(timeouts), clock_(std::move(clock)), scope_began_(clock_()) {}

  /// There are no deadlines until the test process has sent its settings.
  void configure(const settings::Settings& settings);
  bool any() const { return scope_limit_ || run_limit_; }

  /// Starts the clock of a case or of a stretch of set-up.
  void restart() { scope_began_ = clock_(); }
  void suspend_until_restart() { scope_began_.reset(); }

  /// Gives a deadline that has passed. CTest's timeout expires twice: first as a hang, and a little
  /// later, if the remaining cases have not finished by then, as the end of the run.
  std::optional<Expiry> check();

  /// The part of `wanted` that a replay may take without endangering the rest of the run.
  os::Seconds allowance(os::Seconds wanted) const;

 private:
  static Clock real_clock();

  CtestTimeouts timeouts_;
  Clock clock_;
  std::optional<os::Seconds> scope_began_;
  std::optional<os::Seconds> scope_limit_;
  const char* scope_limit_source_ = "";
  std::optional<os::Seconds> run_limit_;
  int run_limit_expiries_ = 0;
};

}  // namespace gpuharness::supervisor
