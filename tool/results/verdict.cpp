#include "tool/results/verdict.hpp"

namespace gpuharness::results {
namespace {

journal::Status status_from_exit(const support::Exit& exit) {
  if (exit.signal != 0) return journal::Status::crashed;
  return exit.ok() ? journal::Status::passed : journal::Status::failed;
}

/// A test that exits with 0 passes, as it does under CTest in a process of its own, but a timed
/// loop that exits has measured nothing. Outside the suites, any exit code is a normal way to end.
bool exit_is_a_crash(const Evidence& evidence) {
  const ProcessFate& process = evidence.process;
  const bool is_timed_loop = evidence.totals_suffice;
  if (process.exit.signal != 0 || is_timed_loop) return true;
  return !process.exit.ok() && process.phase != protocol::Phase::program;
}

journal::Status status_from_process(const Evidence& evidence) {
  using journal::Status;
  using Kind = ProcessFate::Kind;
  const ProcessFate& process = evidence.process;
  switch (process.kind) {
    case Kind::running:
    case Kind::killed_for_restart:
      return Status::passed;
    case Kind::exited:
      if (process.exit_means_skip) return evidence.is_case ? Status::skipped : Status::passed;
      if (evidence.program_is_the_case) return status_from_exit(process.exit);
      return exit_is_a_crash(evidence) ? Status::crashed : Status::passed;
    case Kind::killed_after_fault:
      // The fault fails the scope in which it happened. The kill itself is no crash of the test.
      return evidence.program_is_the_case ? status_from_exit(process.exit) : Status::passed;
    case Kind::killed_as_hung:
      return Status::hung;
    case Kind::killed_out_of_time:
      return Status::crashed;
    case Kind::killed_with_supervisor:
      return evidence.is_case ? Status::crashed : Status::passed;
  }
  return Status::crashed;
}

/// The status before the harness's own checks.
journal::Status own_status(const Evidence& evidence) {
  // A program that is its own case reports an end before its exit status is known. Only if the
  // supervisor died too, and that status is lost, does the reported end count.
  const bool exit_decides = evidence.program_is_the_case && evidence.is_case &&
                            evidence.process.kind != ProcessFate::Kind::killed_with_supervisor;
  const journal::Status status = evidence.reported_status && !exit_decides
                                     ? *evidence.reported_status
                                     : status_from_process(evidence);
  // Frameworks give a status only to cases, so set-up has to be failed for its assertions here.
  const bool setup_failed = !evidence.is_case && evidence.assertion_failed;
  return setup_failed && status == journal::Status::passed ? journal::Status::failed : status;
}

/// What GPUHARNESS_STRICT finds missing from the capture, if anything.
std::optional<std::string> missing_from_capture(const Evidence& evidence) {
  if (!evidence.capture_expected) return std::nullopt;
  const bool enough = evidence.totals_suffice ? evidence.totals_exact : evidence.capture_complete;
  if (!enough) return evidence.capture_gaps;
  if (evidence.totals_suffice || evidence.first_write_error.empty()) return std::nullopt;
  if (evidence.capture_gaps.empty()) return evidence.first_write_error;
  return evidence.capture_gaps + "; " + evidence.first_write_error;
}

bool counts_as_failure(journal::Status status) {
  return status != journal::Status::passed && status != journal::Status::skipped;
}

}  // namespace

Verdict judge(const Evidence& evidence) {
  Verdict verdict{own_status(evidence)};
  const auto fail = [&](std::string why) {
    verdict.failures.push_back(std::move(why));
    if (!counts_as_failure(verdict.status)) verdict.status = journal::Status::failed;
  };

  const bool no_framework_explained = !evidence.reported_status || evidence.program_is_the_case;
  if (no_framework_explained && counts_as_failure(verdict.status)) {
    fail(evidence.process.description);
  }
  if (!evidence.why_not_run.empty()) fail("the case was not run: " + evidence.why_not_run);
  if (evidence.device_fault) fail("the device faulted with " + *evidence.device_fault);
  for (const auto& message : evidence.failing_findings) fail(message);

  if (evidence.strict && !evidence.why_unrecorded.empty()) {
    fail("GPUHARNESS_STRICT: " + evidence.why_unrecorded);
  }
  // A scope that was skipped or has failed already gains nothing from this second reason.
  if (evidence.strict && verdict.status == journal::Status::passed) {
    if (const auto missing = missing_from_capture(evidence)) {
      fail("GPUHARNESS_STRICT: the capture is incomplete: " + *missing);
    }
  }

  for (const auto& message : evidence.failing_replay_findings) fail(message);
  return verdict;
}

}  // namespace gpuharness::results
