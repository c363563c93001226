#pragma once

#include <string>
#include <vector>

#include "tool/analysis/findings.hpp"

/// What a file in rules/ needs in order to add its check to those that apply_rules() runs. Such a
/// file defines one RegisterCheck at namespace scope, and nothing else has to name the file.
namespace gpuharness::analysis {

struct RuleCheck {
  /// A case's findings are listed by this number, lowest first. No two checks share one.
  int order = 0;
  /// The rules that the check can report, as common/settings/rules.cpp names them.
  std::vector<std::string> rules;
  /// It is called only for a case that ran to its end, so `scope.begin` and `scope.end` are set.
  Findings (*find)(const journal::Scope& scope, const journal::Names& names) = nullptr;
};

/// Registers a check before main() starts. The linker keeps the file, although nothing refers to
/// it, because the whole component is compiled into one object file.
struct RegisterCheck {
  explicit RegisterCheck(RuleCheck check);
};

/// Every check, sorted by its order.
const std::vector<RuleCheck>& registered_checks();

/// Makes a finding that points to one kernel, copy or memset.
Finding finding_at(const journal::DeviceWork& work, const journal::Scope& scope,
                   const journal::Names& names, std::string rule, std::string message);

}  // namespace gpuharness::analysis
