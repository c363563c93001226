#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "common/settings/rules.hpp"
#include "tool/analysis/line_profile.hpp"
#include "tool/results/store.hpp"
#include "tool/results/verdict.hpp"

namespace gpuharness::results {

/// A scope of the current run on its way through the pipeline: its result, the evidence for its
/// verdict, and what the supervisor needs to know of it that is not stored.
struct JudgedScope {
  journal::ScopeId id = 0;
  Attempt attempt;
  std::shared_ptr<analysis::LineProfile> lines;  ///< It is null unless lines were counted.
  Evidence evidence;
  Verdict verdict;  ///< As of the last apply_verdict().

  /// An assertion failed or break_at_next_launch() was called, so a debugger may be wanted.
  bool break_requested = false;
  /// The case has ended with memory still allocated, and the rule `leak` is on for it.
  bool may_leak = false;
  analysis::Findings console_findings;  ///< Those of the result's findings that are to be printed.

  bool saved = false;  ///< The result is on disk, or is being written in the background.
  std::uint64_t artifact_bytes = 0;
  std::string write_error;  ///< The latest error in writing the artifacts.

  /// Whether the process ended before the scope did.
  bool cut_short() const { return !evidence.reported_status; }

  /// Whether there is nothing to print, replay or debug for this scope.
  bool is_uneventful() const {
    return !attempt.result.went_wrong() && !cut_short() && !break_requested &&
           console_findings.empty();
  }

  /// What `rules` say to do about a finding of `rule` in this scope.
  settings::Action action_for(const std::string& rule, const settings::Rules& rules,
                              const std::string& place = {}) const;

  enum class FoundBy { analysis, replay };

  /// Adds a finding to the result, the console and the evidence, as far as `rules` say.
  void add_finding(analysis::Finding finding, FoundBy found_by, const settings::Rules& rules);

  /// Takes back a finding of the analysis, for which a replay has a better one.
  void remove_finding(const analysis::Finding& finding);

  /// Judges the evidence, and puts the status and the harness's failures into the result in place
  /// of those of any earlier verdict. Nothing else sets the status of a result of the current run.
  void apply_verdict();
};

}  // namespace gpuharness::results
