#include "tool/results/judged_scope.hpp"

namespace gpuharness::results {

settings::Action JudgedScope::action_for(const std::string& rule,
                                         const settings::Rules& rules) const {
  const Result& result = attempt.result;
  return rules.action(rule, result.case_id().program, result.ref.name);
}

void JudgedScope::add_finding(analysis::Finding finding, FoundBy found_by,
                              const settings::Rules& rules) {
  const settings::Action action = action_for(finding.rule, rules);
  if (action == settings::Action::off) return;
  if (action == settings::Action::fail) {
    os::Strings& failing =
        found_by == FoundBy::replay ? evidence.failing_replay_findings : evidence.failing_findings;
    failing.push_back(finding.message + " [" + finding.rule + "]");
  }
  if (action != settings::Action::note) console_findings.push_back(finding);
  attempt.result.findings.push_back(std::move(finding));
}

void JudgedScope::apply_verdict() {
  Result& result = attempt.result;
  // The harness's failures follow those of the scope's own assertions.
  result.failures.resize(result.failures.size() - verdict.failures.size());
  verdict = judge(evidence);
  result.status = verdict.status;
  for (const auto& message : verdict.failures) {
    result.failures.push_back({.message = message, .launches_before = result.totals.launches});
  }
}

}  // namespace gpuharness::results
