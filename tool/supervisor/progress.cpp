#include "tool/supervisor/progress.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "common/journal/format.hpp"
#include "tool/report/terminal.hpp"

namespace gpuharness::supervisor {
namespace {

/// The harness's own reasons to fail a scope, as one failure for the framework to report.
protocol::ResultPart harness_failure(const results::JudgedScope& scope) {
  const results::Result& result = scope.attempt.result;
  protocol::ResultPart part{.file = result.file,
                            .message = result.ref.name + ": " + scope.verdict.failure_message()};
  if (result.line != 0) part.line = static_cast<int>(result.line);
  if (result.fault)
    part.message += "\n" + report::fault_lines(*result.fault, result.kernel_labels());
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
    // A case that exits with 0 passes, whatever became of its assertions.
    if (!result.went_wrong()) break;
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
  ++resumes_in_iteration_;
  // The last process knows nothing of a failure that was in an earlier iteration.
  if (resume_.resumed && anything_went_wrong_) failure_outside_exit_code_ = true;
  process_advanced_ = false;
  process_died_in_a_scope_ = false;
  inside_iteration_ = false;
  phase_ = {};
  cases_of_process_ = 0;
}

void Progress::expect_cases(os::Strings names) {
  if (!framework_has_begun_) resume_.selected = std::move(names);
}

void Progress::iteration_began(const protocol::IterationBegan& began) {
  if (!std::exchange(framework_has_begun_, true)) resume_.selected.clear();
  iteration_ = began;
  inside_iteration_ = true;
  const bool endless = began.iterations < 0;
  resume_.iterations = endless ? began.iterations : began.iterations - began.iteration;
  // A process's first iteration continues the interrupted one. Any later one starts afresh.
  if (began.iteration == 0) return;
  resumes_in_iteration_ = 0;
  resume_.cases.clear();
  resume_.suites.clear();
}

void Progress::case_ended(const results::JudgedScope& scope,
                          std::optional<protocol::CaseResult> reported,
                          const os::Variables& properties) {
  const results::Result& result = scope.attempt.result;
  note_outcome(scope);
  // The framework has not heard the verdict of a case that it did not report.
  if (!reported && !scope.verdict.failures.empty()) failure_outside_exit_code_ = true;
  protocol::CaseResult report = reported ? std::move(*reported) : report_from_journal(result);
  // The journal cuts a very long name, by which the next process would not know the case.
  const bool name_is_cut = report.name.size() == journal::format::longest_text;
  if (name_is_cut && phase_.name.starts_with(report.name)) report.name = phase_.name;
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

void Progress::case_not_run(const std::string& name, const std::string& why, bool fails) {
  using Type = protocol::ResultPart::Type;
  protocol::CaseResult report{.name = name};
  for (const auto& suite : resume_.suites) {
    if (protocol::is_in_suite(name, suite.name)) report.parts = suite.parts;
  }
  report.parts.push_back({.type = fails ? Type::failure : Type::skip, .message = why});
  resume_.cases.push_back(std::move(report));
  process_advanced_ = true;
  ++cases_run_;
  if (fails) anything_went_wrong_ = failure_outside_exit_code_ = true;
}

void Progress::case_failed_afterwards(const results::JudgedScope& scope) {
  for (auto& report : resume_.cases) {
    if (report.name == scope.attempt.result.ref.name)
      report.parts.push_back(harness_failure(scope));
  }
  process_advanced_ = true;
}

os::Strings Progress::cases_left() const {
  std::unordered_set<std::string_view> done;
  for (const auto& result : resume_.cases) done.insert(result.name);
  os::Strings left;
  std::copy_if(resume_.selected.begin(), resume_.selected.end(), std::back_inserter(left),
               [&](const std::string& name) { return !done.contains(name); });
  return left;
}

bool Progress::can_resume() const {
  // A case whose name differs in each process is never known to be done. Any other ends at most
  // three processes, with its set-up, a restart and its body or tear-down.
  if (resumes_in_iteration_ > 3 * (resume_.selected.size() + 1)) return false;
  return process_advanced_ && (phase() != protocol::Phase::program || !cases_left().empty());
}

bool Progress::explains(const support::Exit& exit, const frameworks::Driver& driver) const {
  const bool is_frameworks_failure_code = exit.signal == 0 && driver.is_failure_code(exit.code);
  const bool says_all_skipped =
      exit.signal == 0 && cases_run_ > 0 && driver.is_skip_code(exit.code);
  return process_died_in_a_scope_ || (is_frameworks_failure_code && anything_went_wrong_) ||
         says_all_skipped;
}

void Progress::note_outcome(const results::JudgedScope& scope) {
  if (!scope.attempt.result.went_wrong()) return;
  anything_went_wrong_ = true;
  if (scope.cut_short()) process_died_in_a_scope_ = true;
}

void Progress::add_case(protocol::CaseResult result) {
  resume_.cases.push_back(std::move(result));
  // Until the process names another phase, whatever follows a case counts as tear-down.
  phase_.phase = protocol::Phase::suite_tear_down;
  process_advanced_ = true;
  ++cases_run_;
  ++cases_of_process_;
}

void Progress::setup_failed(const results::JudgedScope& scope, bool ended_the_process) {
  note_outcome(scope);
  protocol::CaseResult report = report_from_journal(scope.attempt.result);
  if (!scope.verdict.failures.empty()) report.parts.push_back(harness_failure(scope));
  if (scope.attempt.result.fault) failure_outside_exit_code_ = true;
  if (ended_the_process && phase() == protocol::Phase::suite_set_up) {
    // The set-up would end the next process too, so the suite's cases fail without being run.
    report.name = phase_.name;
    resume_.suites.push_back(std::move(report));
    process_advanced_ = true;
    return;
  }
  const std::string& name = scope.attempt.result.ref.name;
  if (name == phase_.name + " (set-up)" && phase() == protocol::Phase::test) {
    failed_set_up_ = {name, {harness_failure(scope)}};
    return;
  }
  const auto is_its_case = [&](const auto& each) { return name == each.name + " (tear-down)"; };
  const auto own_case = std::find_if(resume_.cases.rbegin(), resume_.cases.rend(), is_its_case);
  auto& parts = (own_case != resume_.cases.rend() ? *own_case : resume_.outside_cases).parts;
  for (protocol::ResultPart& part : report.parts) {
    // The adapter of a framework in which each case is a suite knows a tear-down by this type.
    if (own_case != resume_.cases.rend()) part.type = protocol::ResultPart::Type::fatal_failure;
    parts.push_back(part);
  }
}

std::string Progress::failure_of_own_set_up(const std::string& name) const {
  return failed_set_up_.name == name + " (set-up)" ? failed_set_up_.parts[0].message : "";
}

void Progress::stop_running_cases(const std::string& why) {
  reason_to_stop_ = why;
  resume_.summary_only = true;
  resume_.iterations = 1;
  if (!why.empty()) resume_.outside_cases.parts.push_back({.message = why});
}

}  // namespace gpuharness::supervisor
