#include "tool/supervisor/console.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "tool/frameworks/driver.hpp"
#include "tool/report/terminal.hpp"

namespace gpuharness::supervisor {
namespace {

/// Why the process ended before the scope did. It is empty if the scope ran to its end.
std::string why_cut_short(const results::JudgedScope& scope) {
  if (!scope.cut_short()) return {};
  const std::string message = scope.verdict.failure_message();
  return message.substr(0, message.find('\n'));
}

bool exited_in_case(const results::JudgedScope& scope) {
  return scope.evidence.is_case && scope.cut_short() &&
         scope.evidence.process.kind == results::ProcessFate::Kind::exited;
}

}  // namespace

void Console::begin_report(const results::JudgedScope& scope) {
  const results::Result& result = scope.attempt.result;
  if ((result.went_wrong() || !scope.console_findings.empty()) &&
      frameworks::driver_for(result.invocation).leaves_line_open())
    os::write_all(STDOUT_FILENO, "\n");
}

void Console::leave_output_to_program() {
  if (programs_output_) return;
  programs_output_ = os::Fd(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

void Console::report(const results::JudgedScope& scope) {
  const results::Result& result = scope.attempt.result;
  if (!scope.write_error.empty()) {
    report_problem_once("artifacts are being lost: " + scope.write_error);
  }
  // The framework's own output of a capture pass is hidden, so a benchmark's name and error have
  // not been printed.
  const std::string prefix = result.benchmark ? result.ref.name + ": " : "";
  for (const auto& finding : scope.console_findings) {
    os::say(STDOUT_FILENO, prefix + report::finding_line(finding, result.kernel_labels()));
  }
  if (result.went_wrong()) {
    os::say(STDOUT_FILENO, report::failure_lines(scope.attempt, scope.saved, why_cut_short(scope)));
  } else if (scope.evidence.program_is_the_case) {
    if (scope.saved) os::say(STDOUT_FILENO, report::pass_lines(scope.attempt));
  } else if (exited_in_case(scope)) {
    os::say(STDOUT_FILENO, os::printable(os::shorten(result.ref.name, 200)) + " counts as " +
                               results::name_of(result.status) + ": " +
                               scope.evidence.process.description + " in it");
  }
  if (result.benchmark && !scope.cut_short() && !result.failures.empty() && !result.fault) {
    os::say(STDOUT_FILENO, "error: " + result.failures[0].message);
  }
  if (scope.saved && !result.is_setup) tags_.add(scope.attempt);
}

void Console::close_case(const results::Result& result) {
  if (result.status == journal::Status::skipped) return;
  const frameworks::Driver& driver = frameworks::driver_for(result.invocation);
  os::write_all(STDOUT_FILENO, driver.closing_line(result.ref.name, result.went_wrong(),
                                                   result.duration_ns / 1'000'000));
}

void Console::report_problem_once(const std::string& message) {
  if (!std::exchange(problem_reported_, true)) os::say(STDERR_FILENO, message);
}

void Console::print_ctest_tags() const {
  const std::string text = tags_.text();
  if (!text.empty() && report::ctest_may_keep_tags()) os::write_all(STDOUT_FILENO, text);
}

}  // namespace gpuharness::supervisor
