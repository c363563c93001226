// The rules `gpu-throttled` and `gpu-shared`: something disturbed the GPU during a benchmark. Only
// the test process can see that, through NVML, so it writes the findings into the journal.

#include "tool/analysis/rule_check.hpp"

namespace gpuharness::analysis {
namespace {

/// Each finding arrives as a notice with the text "RULE: MESSAGE".
Findings find_reported_by_test_process(const journal::Scope& scope, const journal::Names& names) {
  Findings findings;
  for (const auto& notice : scope.notices) {
    if (notice.kind != journal::NoticeKind::finding) continue;
    const std::string& text = names.text(notice.text);
    const auto colon = text.find(": ");
    if (colon == std::string::npos) continue;
    findings.push_back({.rule = text.substr(0, colon), .message = text.substr(colon + 2)});
  }
  return findings;
}

const RegisterCheck gpu_health_check({.order = 10,
                                      .rules = {"gpu-throttled", "gpu-shared"},
                                      .find = find_reported_by_test_process});

}  // namespace
}  // namespace gpuharness::analysis
