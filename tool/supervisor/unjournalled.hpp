#pragma once

#include <optional>
#include <string>

#include "tool/results/artifact_writer.hpp"
#include "tool/results/scope_analyser.hpp"
#include "tool/supervisor/run_state.hpp"

namespace gpuharness::supervisor {

/// Makes and saves the results of what no journal holds: a case that never began, a case that ran
/// while the journal could not be written, and the end of a process after its last scope. They are
/// judged and written as all others are.
class UnjournalledResults {
 public:
  /// A process of `run` must have greeted.
  explicit UnjournalledResults(RunState& run);
  UnjournalledResults(const UnjournalledResults&) = delete;
  UnjournalledResults& operator=(const UnjournalledResults&) = delete;
  ~UnjournalledResults();

  /// The case's status is `failed` if `fails` is set, and `skipped` otherwise.
  void add_case_not_run(const std::string& name, const std::string& why, bool fails);

  /// Adds a case that has run unrecorded, for the reason `why`. `reported` is the framework's
  /// report of it. If there is none, the process has ended in the case, and its fate decides.
  results::JudgedScope add_unrecorded_case(const std::string& name, const std::string& why,
                                           const std::optional<protocol::CaseResult>& reported,
                                           const results::ProcessFate& fate);

  /// Adds a failed stretch of set-up.
  void add_failed_exit(const std::string& name, const std::string& what_happened);

 private:
  journal::Scope empty_scope(const std::string& name, journal::ScopeKind kind);
  void save(results::JudgedScope& judged, const journal::Scope& scope);

  RunState& run_;
  const settings::Settings& settings_;
  results::RunInfo info_;
  results::CallStacks stacks_;
  results::ScopeAnalyser analyser_{info_, settings_, stacks_};
  results::ArtifactWriter writer_{settings_, stacks_, settings_.dir, results::JournalSource::live};
  journal::Names names_;
  journal::ScopeId last_scope_ = 0;
};

}  // namespace gpuharness::supervisor
