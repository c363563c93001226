#pragma once

#include <cstdint>
#include <string>

#include "tool/ctest/gate/refusals.hpp"
#include "tool/ctest/gate/test_timeout.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::ctest {

/// One run of a test's command under its gate. The test's output passes through this class, which
/// holds back whatever follows a refusal of GPU memory. If the test then runs again, CTest must not
/// find the first run's failure with the test's FAIL_REGULAR_EXPRESSION or SKIP_REGULAR_EXPRESSION.
class GatedRun {
 public:
  /// Starts the command, or throws std::system_error. With an empty `refusal_log` the run is the
  /// test's last, and nothing is held back. support::hold_signals() must have been called.
  GatedRun(support::Command command, const os::Path& refusal_log, TestTimeout& timeout);

  /// Passes on signals and output until the command has ended.
  support::Exit wait();

  /// Whether the command was ended from outside: by the user, by CTest or at its timeout.
  bool was_cut_short() const { return was_cut_short_; }

  const Refusals& refusals() const { return refusals_; }
  const std::string& held_output() const { return held_; }
  void release_output();

  /// Ends an unfinished line of output, so that the gate can print one of its own.
  void end_line();

 private:
  void relay_signals();
  std::size_t read_output();
  void read_refusals();
  void print(std::string_view text);
  void end_at_timeout();
  void leave_relay_for_descendants();

  TestTimeout& timeout_;
  os::Fd signals_;
  os::Fd output_;
  os::Fd log_;
  std::optional<support::Child> child_;
  Refusals refusals_;
  std::string held_;
  bool was_cut_short_ = false;
  bool within_line_ = false;
  std::uint64_t bytes_printed_ = 0;
  std::uint64_t bytes_searched_by_ctest_ = 0;
};

}  // namespace gpuharness::ctest
