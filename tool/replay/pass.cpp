#include "tool/replay/pass.hpp"

#include <algorithm>
#include <map>

namespace gpuharness::replay {
namespace {

/// The list is made on first use, because passes register themselves before main().
std::multimap<int, std::unique_ptr<const ReplayPass>>& passes_by_order() {
  static std::multimap<int, std::unique_ptr<const ReplayPass>> passes;
  return passes;
}

}  // namespace

void Diagnosis::add_finding(const analysis::Finding& finding) {
  result_changed = true;
  if (occasion == Occasion::before_verdict)
    return scope->add_finding(finding, results::JudgedScope::FoundBy::replay, settings.rules);
  remove_finding(finding);
  attempt.result.findings.push_back(finding);
  findings_to_print.push_back(finding);
  if (occasion == Occasion::triage && finding.confirmed == true) answered = true;
}

void Diagnosis::remove_finding(const analysis::Finding& finding) {
  result_changed = true;
  if (occasion == Occasion::before_verdict) return scope->remove_finding(finding);
  std::erase_if(attempt.result.findings, [&](const analysis::Finding& other) {
    return other.rule == finding.rule && other.message == finding.message;
  });
}

void register_pass(int order, std::unique_ptr<const ReplayPass> pass) {
  passes_by_order().emplace(order, std::move(pass));
}

bool any_pass_applies(const Diagnosis& diagnosis) {
  return std::any_of(passes_by_order().begin(), passes_by_order().end(),
                     [&](const auto& entry) { return entry.second->applies(diagnosis); });
}

void run_passes(Diagnosis& diagnosis, const QuotaCheck& check) {
  for (const auto& [order, pass] : passes_by_order()) {
    if (!pass->applies(diagnosis)) continue;
    std::optional<std::string> refusal;
    if (const auto quota = pass->quota(diagnosis); quota && check) {
      refusal = check(*quota, diagnosis);
    }
    if (refusal) {
      pass->skip(diagnosis, *refusal);
    } else {
      pass->run(diagnosis);
    }
  }
}

}  // namespace gpuharness::replay
