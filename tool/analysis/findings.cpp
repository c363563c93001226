#include "tool/analysis/findings.hpp"

#include "common/settings/rules.hpp"
#include "tool/analysis/rule_check.hpp"

namespace gpuharness::analysis {

bool explains_wrong_result(const Finding& finding) {
  return finding.rule == "wrong-value" || finding.rule == "never-written" ||
         finding.rule == "first-difference";
}

bool is_explanation(const Finding& finding) {
  return explains_wrong_result(finding) ||
         (settings::is_of_kind(finding.rule, settings::RuleKind::error) &&
          finding.confirmed == true);
}

bool ran_to_its_end(const journal::Scope& scope) {
  return !scope.fault && scope.end && scope.end->status != journal::Status::skipped;
}

Findings apply_rules(const journal::Scope& scope, const journal::Names& names) {
  Findings findings;
  if (!ran_to_its_end(scope)) return findings;
  for (const RuleCheck& check : registered_checks()) {
    for (Finding& finding : check.find(scope, names)) findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace gpuharness::analysis
