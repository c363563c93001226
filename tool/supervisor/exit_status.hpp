#pragma once

#include <cstdint>
#include <optional>

#include "tool/support/process.hpp"

/// Decides how the supervisor exits. Whoever started the test program takes that for the program's
/// own exit status, although the run may have taken several processes.
namespace gpuharness::supervisor {

struct RunEnd {
  support::Exit last_exit;            ///< How the run's last process ended.
  bool killed_by_supervisor = false;  ///< The supervisor ended it, after a fault or at a deadline.
  /// How the latest process that had to be resumed ended, if it ended by itself.
  std::optional<support::Exit> earlier_crash;
  std::uint64_t cases_run = 0;  ///< It includes the cases that were reported as not run.
  /// Something failed that the exit code of the last process may not show.
  bool failure_outside_exit_code = false;
  bool asked_to_end = false;  ///< The user or CTest has interrupted the run.
};

inline support::Exit exit_status_of(const RunEnd& end) {
  constexpr support::Exit failure{.code = 1};
  // With one case to a run, the last process only printed the summary. The crash is passed on, so
  // that CTest reports it as it would without the harness.
  if (end.earlier_crash && end.cases_run == 1) return *end.earlier_crash;
  if (end.killed_by_supervisor) return failure;
  if (end.last_exit.ok() && end.failure_outside_exit_code) return failure;
  // Otherwise the program's own status stands, even if its main() chooses to ignore failures.
  return end.last_exit;
}

}  // namespace gpuharness::supervisor
