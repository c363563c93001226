#pragma once

#include <optional>

#include "common/os/clock.hpp"
#include "common/os/file.hpp"

namespace gpuharness::ctest {

/// A gated test has this pattern in its TIMEOUT_AFTER_MATCH, with a timeout that never comes. CTest
/// searches all output for it after every line, which is fast only if its first character is rare.
constexpr const char* timeout_takeover_line =
    "`ctest` no longer times this test: gpuharness does, so that waiting does not count";

/// Keeps the time that a test waits for the GPUs from counting against its timeout. CTest enforces
/// the timeout as usual until the gate takes it over, which few gates ever need to do.
class TestTimeout {
 public:
  /// `limit` is empty if the test has no timeout. `used_mark` names a file that shows whether the
  /// timeout of this test has been taken over before: CTest allows that only once, even if it
  /// repeats the test.
  TestTimeout(std::optional<os::Seconds> limit, os::Path used_mark, bool may_take_over)
      : limit_(limit), used_mark_(std::move(used_mark)), may_take_over_(may_take_over) {}

  /// Returns whether the test can now wait without CTest ending it. The output must be at the start
  /// of a line.
  bool take_over();

  /// Gives the test its whole time anew.
  void restart() { since_start_ = {}; }

  /// Whether CTest may soon end the test, and the gate with it.
  bool is_near() const { return limit_ && !taken_over_ && since_start_.elapsed() > *limit_ * 0.8; }

  /// Whether the gate must end the test.
  bool has_passed() const { return taken_over_ && is_overdue_by(os::Seconds(0)); }

  bool is_overdue_by(os::Seconds time) const {
    return limit_ && since_start_.elapsed() > *limit_ + time;
  }

  std::optional<os::Seconds> limit() const { return limit_; }

 private:
  std::optional<os::Seconds> limit_;
  os::Path used_mark_;
  bool may_take_over_;
  bool taken_over_ = false;
  os::Stopwatch since_start_;
};

}  // namespace gpuharness::ctest
