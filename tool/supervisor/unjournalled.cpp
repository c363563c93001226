#include "tool/supervisor/unjournalled.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "common/journal/writer.hpp"

namespace gpuharness::supervisor {
namespace {

bool is_failure(const protocol::ResultPart& part) {
  using Type = protocol::ResultPart::Type;
  return part.type == Type::failure || part.type == Type::fatal_failure;
}

journal::Status status_in(const protocol::CaseResult& report) {
  if (std::ranges::any_of(report.parts, is_failure)) return journal::Status::failed;
  return report.parts.empty() ? journal::Status::passed : journal::Status::skipped;
}

}  // namespace

UnjournalledResults::UnjournalledResults(RunState& run)
    : run_(run),
      settings_(*run.settings),
      info_{.id = fmt::format("{:08x}", std::random_device{}()),
            .invocation = run.invocation,
            .origin = settings::this_origin(settings_, run.invocation.arguments)} {}

UnjournalledResults::~UnjournalledResults() {
  const std::string error = writer_.finish();
  if (!error.empty()) run_.console.report_problem_once("artifacts are being lost: " + error);
}

void UnjournalledResults::add_case_not_run(const std::string& name, const std::string& why,
                                           bool fails) {
  journal::Scope scope = empty_scope(name, journal::ScopeKind::test);
  scope.end = journal::ScopeEnd{scope.begin->time, journal::Status::skipped};
  results::JudgedScope judged = analyser_.describe(scope, names_, {}).value();
  if (fails) {
    judged.evidence.why_not_run = why;
  } else {
    judged.attempt.result.capture.notes.push_back("the case was not run: " + why);
  }
  save(judged, scope);
}

results::JudgedScope UnjournalledResults::add_unrecorded_case(
    const std::string& name, const std::string& why,
    const std::optional<protocol::CaseResult>& reported, const results::ProcessFate& fate) {
  journal::Scope scope = empty_scope(name, journal::ScopeKind::test);
  scope.gaps.push_back({why});
  if (reported) {
    const auto duration_ns = static_cast<std::uint64_t>(reported->elapsed_ms) * 1'000'000;
    scope.end = journal::ScopeEnd{scope.begin->time + duration_ns, status_in(*reported)};
  }
  results::JudgedScope judged = analyser_.describe(scope, names_, fate).value();
  judged.evidence.why_unrecorded = why;
  const auto parts = reported ? reported->parts : std::vector<protocol::ResultPart>{};
  for (const auto& part : parts) {
    if (!is_failure(part)) continue;
    const auto line = static_cast<std::uint32_t>(std::max(part.line, 0));
    judged.attempt.result.failures.push_back({part.message, part.file, line});
  }
  save(judged, scope);
  return judged;
}

void UnjournalledResults::add_failed_exit(const std::string& name,
                                          const std::string& what_happened) {
  journal::Scope scope = empty_scope(name, journal::ScopeKind::setup);
  scope.end = journal::ScopeEnd{scope.begin->time, journal::Status::failed};
  results::JudgedScope judged = analyser_.describe(scope, names_, {}).value();
  judged.attempt.result.failures.push_back({.message = what_happened});
  save(judged, scope);
}

journal::Scope UnjournalledResults::empty_scope(const std::string& name, journal::ScopeKind kind) {
  using std::chrono::milliseconds;
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  journal::Scope scope{.id = ++last_scope_};
  scope.begin = journal::ScopeBegin{
      .time = os::now_ns(),
      .unix_ms = static_cast<std::uint64_t>(duration_cast<milliseconds>(since_epoch).count()),
      .name = journal::id_of(name),
      .kind = kind};
  names_.texts[scope.begin->name] = name;
  return scope;
}

void UnjournalledResults::save(results::JudgedScope& judged, const journal::Scope& scope) {
  // No earlier case is on record, so a replay has nothing to run first.
  judged.attempt.result.ref = {judged.attempt.result.ref.name};
  judged.apply_verdict();
  writer_.write(judged, scope, names_);
  if (judged.saved) run_.bytes_written += judged.artifact_bytes;
  if (!judged.write_error.empty()) {
    run_.console.report_problem_once("artifacts are being lost: " + judged.write_error);
  }
}

}  // namespace gpuharness::supervisor
