#include "tool/supervisor/unjournalled.hpp"

#include <fmt/format.h>

#include <chrono>
#include <random>

#include "common/journal/writer.hpp"

namespace gpuharness::supervisor {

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
  // No process ran any case before this one, so a replay has nothing to run first.
  judged.attempt.result.ref = {judged.attempt.result.ref.name};
  judged.apply_verdict();
  writer_.write(judged, scope, names_);
  if (judged.saved) run_.bytes_written += judged.artifact_bytes;
  if (!judged.write_error.empty()) {
    run_.console.report_problem_once("artifacts are being lost: " + judged.write_error);
  }
}

}  // namespace gpuharness::supervisor
