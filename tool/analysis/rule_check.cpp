#include "tool/analysis/rule_check.hpp"

#include <algorithm>

namespace gpuharness::analysis {
namespace {

/// The list is built on first use, since the files that fill it are initialised in no fixed order.
std::vector<RuleCheck>& check_registry() {
  static std::vector<RuleCheck> checks;
  return checks;
}

}  // namespace

RegisterCheck::RegisterCheck(RuleCheck check) {
  auto& checks = check_registry();
  const auto later = std::find_if(checks.begin(), checks.end(), [&](const RuleCheck& other) {
    return other.order > check.order;
  });
  checks.insert(later, std::move(check));
}

const std::vector<RuleCheck>& registered_checks() { return check_registry(); }

Finding finding_at(const journal::DeviceWork& work, const journal::Scope& scope,
                   const journal::Names& names, std::string rule, std::string message) {
  Finding finding{.rule = std::move(rule),
                  .message = std::move(message),
                  .launch = scope.launch_number(work.correlation),
                  .correlation = work.correlation};
  if (work.kind == journal::WorkKind::kernel) finding.kernel = names.kernel(work.name);
  return finding;
}

}  // namespace gpuharness::analysis
