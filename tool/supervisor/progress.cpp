#include "tool/supervisor/progress.hpp"

#include "tool/report/terminal.hpp"

namespace gpuharness::supervisor {
namespace {

/// The harness's own reasons to fail a scope, as one failure for the framework to report.
protocol::ResultPart harness_failure(const results::JudgedScope& scope) {
  const results::Result& result = scope.attempt.result;
  protocol::ResultPart part{.file = result.file,
                            .message = result.ref.name + ": " + scope.verdict.failure_message()};
  if (result.line != 0) part.line = static_cast<int>(result.line);
  if (result.fault) part.message += "\n" + report::fault_lines(*result.fault);
  return part;
}

/// Makes up the framework's report of a scope from the journal, because the framework gave none.
protocol::CaseResult report_from_journal(const results::Result& result) {
  using Type = protocol::ResultPart::Type;
  protocol::CaseResult report{
      .name = result.ref.name,
      .start_ms = static_cast<std::int64_t>(result.started_unix_ms),
      .elapsed_ms = static_cast<std::int64_t>(result.duration_ns / 1'000'000)};
  for (const auto& failure : result.failures) {
    // A failure without a file is the harness's own, which harness_failure() gives in full.
    if (failure.file.empty()) continue;
    report.parts.push_back(
        {Type::failure, failure.file, static_cast<int>(failure.line), failure.message});
  }
  if (result.status == journal::Status::skipped) report.parts.push_back({Type::skip});
  return report;
}

}  // namespace

void Progress::process_began() {
  resume_.resumed = process_advanced_;
  // A run is resumed only after a failure. The last process knows nothing of that failure if it was
  // in an earlier iteration.
  if (resume_.resumed) failure_outside_exit_code_ = true;
  process_advanced_ = false;
  phase_ = {};
}

void Progress::iteration_began(const protocol::IterationBegan& began) {
  iteration_ = began;
  const bool endless = began.iterations < 0;
  resume_.iterations = endless ? began.iterations : began.iterations - began.iteration;
  // A process's first iteration continues the interrupted one. Any later one starts afresh.
  if (began.iteration == 0) return;
  resume_.cases.clear();
  resume_.suites.clear();
}

void Progress::case_ended(const results::JudgedScope& scope,
                          std::optional<protocol::CaseResult> reported,
                          const os::Variables& properties) {
  const results::Result& result = scope.attempt.result;
  protocol::CaseResult report = reported ? std::move(*reported) : report_from_journal(result);
  const bool would_look_passed = result.went_wrong() && report.parts.empty();
  if (!scope.verdict.failures.empty() || would_look_passed) {
    report.parts.push_back(harness_failure(scope));
  }
  for (const auto& [name, value] : properties) {
    report.properties.insert(report.properties.end(), {name, value});
  }
  add_case(std::move(report));

  if (!result.went_wrong()) return;
  if (iteration_.stops_at_failure) stop_running_cases("");
  // A program without an adapter is never told its verdict.
  if (scope.evidence.program_is_the_case) failure_outside_exit_code_ = true;
}

void Progress::unrecorded_case_ended(protocol::CaseResult reported) {
  add_case(std::move(reported));
}

void Progress::add_case(protocol::CaseResult result) {
  resume_.cases.push_back(std::move(result));
  // Until the process names another phase, whatever follows a case counts as tear-down.
  phase_.phase = protocol::Phase::suite_tear_down;
  process_advanced_ = true;
  ++cases_run_;
}

void Progress::setup_failed(const results::JudgedScope& scope, bool ended_the_process) {
  protocol::CaseResult report = report_from_journal(scope.attempt.result);
  if (!scope.verdict.failures.empty()) report.parts.push_back(harness_failure(scope));
  if (scope.attempt.result.fault) failure_outside_exit_code_ = true;
  if (ended_the_process && phase() == protocol::Phase::suite_set_up) {
    // The set-up would end the next process too, so the suite's cases fail without being run.
    report.name = phase_.name;
    resume_.suites.push_back(std::move(report));
    process_advanced_ = true;
  } else {
    auto& parts = resume_.outside_cases.parts;
    parts.insert(parts.end(), report.parts.begin(), report.parts.end());
  }
}

void Progress::stop_running_cases(const std::string& why) {
  resume_.summary_only = true;
  resume_.iterations = 1;
  if (!why.empty()) resume_.outside_cases.parts.push_back({.message = why});
}

}  // namespace gpuharness::supervisor
