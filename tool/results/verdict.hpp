#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/journal/records.hpp"
#include "common/protocol/messages.hpp"
#include "tool/support/process.hpp"

/// Decides whether a scope passed. judge() is the only function that does so, and it reads nothing
/// but its argument. When a replay or a failed write adds evidence, the scope is judged again.
namespace gpuharness::results {

/// What became of the test process. It decides the status of a scope that has no end of its own.
struct ProcessFate {
  enum class Kind {
    running,                 ///< The process lives, so the journal has lost the scope's end.
    exited,                  ///< It ended without the supervisor's doing, perhaps by a signal.
    killed_after_fault,      ///< The supervisor ended it, because it could run no more kernels.
    killed_as_hung,          ///< The supervisor ended it at a hang deadline.
    killed_out_of_time,      ///< The supervisor ended it, because CTest was about to end the run.
    killed_for_restart,      ///< It asked for that, and its open scope will be run again.
    killed_with_supervisor,  ///< Only its journal is left.
  };

  Kind kind = Kind::running;
  std::string description;  ///< Such as "the process ended with exit code 3".
  support::Exit exit;
  protocol::Phase phase = protocol::Phase::program;  ///< Where the process last said that it was.
  std::uint64_t time = 0;                            ///< When it ended, or 0 if that is not known.
  protocol::HangEvidence hang;                       ///< It is empty unless the case hung.
  bool exit_means_skip = false;  ///< The exit code is the test's SKIP_RETURN_CODE.
};

/// Everything that bears on the verdict of one scope.
struct Evidence {
  bool is_case = true;
  /// The scope belongs to a program without an adapter, whose exit status is its verdict.
  bool program_is_the_case = false;
  /// The status with which the scope ended. There is none if the process ended first.
  std::optional<journal::Status> reported_status;
  bool assertion_failed = false;
  ProcessFate process;

  /// The name of the error, if the device faulted in this scope.
  std::optional<std::string> device_fault;

  /// One message for each finding whose rule is set to `fail`: first those found in the journal,
  /// then those that took a replay to find.
  os::Strings failing_findings;
  os::Strings failing_replay_findings;

  bool strict = false;            ///< GPUHARNESS_STRICT is set.
  bool capture_expected = false;  ///< The settings ask for a capture by CUPTI.
  /// Only the totals have to be whole. A benchmark's trace is meant to be cut to size.
  bool totals_suffice = false;
  bool capture_complete = true;
  bool totals_exact = true;
  std::string capture_gaps;       ///< What the capture lacks, and why.
  std::string first_write_error;  ///< Why an artifact of this scope could not be written.
  std::string why_unrecorded;     ///< Why the journal holds nothing at all of this case.
  std::string why_not_run;        ///< Why the case never began, if that is to fail it.
};

struct Verdict {
  journal::Status status = journal::Status::passed;
  /// The reasons for failure that the harness adds to the scope's own failed assertions.
  os::Strings failures;

  /// All of `failures`, one to a line. It is empty if the harness has none to add.
  std::string failure_message() const { return os::join(failures, "\n"); }
};

Verdict judge(const Evidence& evidence);

}  // namespace gpuharness::results
