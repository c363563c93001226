#include "tool/supervisor/console.hpp"

#include <unistd.h>

#include "tool/report/terminal.hpp"

namespace gpuharness::supervisor {

void Console::report(const results::Recorded& recorded) {
  const auto& result = recorded.attempt.result;
  if (!recorded.write_error.empty()) trouble("artifacts are being lost: " + recorded.write_error);
  for (const auto& finding : recorded.warnings) {
    os::say(STDOUT_FILENO,
            (result.benchmark ? result.ref.name + ": " : "") + report::finding_line(finding));
  }
  if (result.went_wrong()) {
    const std::string cause =
        recorded.cut_short ? recorded.objection.substr(0, recorded.objection.find('\n')) : "";
    os::say(STDOUT_FILENO, report::failure_lines(recorded.attempt, recorded.saved, cause));
  }
  if (result.benchmark && !recorded.cut_short && !result.failures.empty() && !result.fault) {
    os::say(STDOUT_FILENO, "error: " + result.failures[0].message);  // Its pass printed unseen.
  }
  if (result.invocation.framework == protocol::framework::program && !result.went_wrong() &&
      recorded.saved) {
    os::say(STDOUT_FILENO, report::pass_lines(recorded.attempt));
  }
  if (recorded.saved && !result.is_setup) tags_.add(recorded.attempt);
}

void Console::close_case(const results::Result& result) {
  if (result.invocation.framework != protocol::framework::gtest) return;
  const char* verdict = result.went_wrong() ? "[  FAILED  ] " : "[       OK ] ";
  os::write_all(STDOUT_FILENO, verdict + os::printable(result.ref.name) + " (" +
                                   std::to_string(result.duration_ns / 1'000'000) + " ms)\n");
}

void Console::trouble(const std::string& message) {
  if (!std::exchange(troubled_, true)) os::say(STDERR_FILENO, message);
}

void Console::finish() const {
  if (os::env("CTEST_INTERACTIVE_DEBUG_MODE") || os::env("DASHBOARD_TEST_FROM_CTEST")) {
    os::write_all(STDOUT_FILENO, tags_.text());
  }
}

}  // namespace gpuharness::supervisor
