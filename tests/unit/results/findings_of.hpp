#pragma once

#include "scope_builder.hpp"
#include "tool/analysis/findings.hpp"

/// Applies the rules to a made-up scope, which these functions end if the test has not.
namespace gpuharness::test {

inline analysis::Findings findings_of(ScopeBuilder& builder) {
  if (!builder.scope.end) builder.end();
  return analysis::apply_rules(builder.scope, builder.names);
}

/// Gives the rule of each finding, with spaces between them.
inline std::string broken_rules(ScopeBuilder& builder) {
  os::Strings rules;
  for (const auto& finding : findings_of(builder)) rules.push_back(finding.rule);
  return os::join(rules, " ");
}

}  // namespace gpuharness::test
