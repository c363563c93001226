#include "tool/results/judged_scope.hpp"

namespace gpuharness::results {
namespace {

std::string failure_for(const analysis::Finding& finding) {
  return finding.message + " [" + finding.rule + "]";
}

}  // namespace

settings::Action JudgedScope::action_for(const std::string& rule, const settings::Rules& rules,
                                         const std::string& place) const {
  const Result& result = attempt.result;
  return rules.action(rule, result.case_id().program, result.ref.name, place);
}

void JudgedScope::remove_finding(const analysis::Finding& finding) {
  const std::string failure = failure_for(finding);
  const auto is_it = [&](const analysis::Finding& other) { return failure_for(other) == failure; };
  std::erase(evidence.failing_findings, failure);
  std::erase_if(console_findings, is_it);
  std::erase_if(attempt.result.findings, is_it);
}

void JudgedScope::add_finding(analysis::Finding finding, FoundBy found_by,
                              const settings::Rules& rules) {
  const settings::Action action = action_for(finding.rule, rules, finding.place());
  if (action == settings::Action::off) return;
  if (action == settings::Action::fail) {
    os::Strings& failing =
        found_by == FoundBy::replay ? evidence.failing_replay_findings : evidence.failing_findings;
    failing.push_back(failure_for(finding));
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
