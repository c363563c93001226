// The tables of rules and metrics must agree with the registered checks and with the docs.

#include <gtest/gtest.h>

#include <set>

#include "common/settings/rules.hpp"
#include "tool/analysis/kernel_metrics.hpp"
#include "tool/analysis/rule_check.hpp"
#include "tool/analysis/totals.hpp"

namespace gpuharness::test {
namespace {

using NameSet = std::multiset<std::string>;

std::string read_doc(const char* name) {
  return os::read_file(os::Path(__FILE__).parent_path() / "../../../docs" / name);
}

/// Gives the names in the first column of the Markdown table whose first heading is `heading`.
NameSet names_in_table(const std::string& page, const std::string& heading) {
  const auto start = page.find("\n| " + heading + " |");
  if (start == std::string::npos) return {};
  NameSet names;
  for (const auto& line : os::split(page.substr(start, page.find("\n\n", start) - start), "\n")) {
    if (line.starts_with("| `")) names.insert(os::split(line, "`")[1]);
  }
  return names;
}

NameSet rules_of_kind(settings::RuleKind kind) {
  NameSet names;
  for (const auto& rule : settings::all_rules()) {
    if (rule.kind == kind) names.emplace(rule.name);
  }
  return names;
}

TEST(RuleTable, EveryRuleHasExactlyOneCheck) {
  // These come from a replay, compute-sanitizer, shaking and blame, and not from a check.
  NameSet checked{"leak", "sanitizer-warning", "refused-launch", "child-fault"};
  for (const auto& check : analysis::registered_checks()) {
    checked.insert(check.rules.begin(), check.rules.end());
  }
  NameSet listed = rules_of_kind(settings::RuleKind::problem);
  listed.merge(rules_of_kind(settings::RuleKind::advice));
  EXPECT_EQ(checked, listed);
}

TEST(RuleTable, NoTwoChecksShareAnOrder) {
  const auto& checks = analysis::registered_checks();
  for (std::size_t i = 1; i < checks.size(); ++i) {
    EXPECT_LT(checks[i - 1].order, checks[i].order) << checks[i].rules.at(0);
  }
}

TEST(RuleTable, TheDocsListEveryRuleUnderItsKind) {
  const std::string findings = read_doc("findings.md");
  NameSet problems = names_in_table(findings, "Problem");
  problems.merge(names_in_table(read_doc("benchmarks.md"), "Rule"));
  EXPECT_EQ(problems, rules_of_kind(settings::RuleKind::problem));
  EXPECT_EQ(names_in_table(findings, "Error"), rules_of_kind(settings::RuleKind::error));
  EXPECT_EQ(names_in_table(findings, "Advice"), rules_of_kind(settings::RuleKind::advice));
}

TEST(MetricTable, TheSchemaDescribesEveryKernelMetric) {
  const std::string schema = read_doc("result.schema.json");
  const auto start = schema.find("\n    \"kernels\": {");
  const std::string kernels = schema.substr(start, schema.find("\n    }", start) - start);
  for (const auto& metric : analysis::kernel_metrics()) {
    EXPECT_NE(kernels.find('"' + std::string(metric.name) + "\": {"), std::string::npos)
        << metric.name;
  }
}

TEST(MetricTable, EveryRowIsCompleteAndUnique) {
  std::set<std::string> names{"name"};
  std::set<std::string> baseline_keys;
  for (const auto& metric : analysis::kernel_metrics()) {
    ASSERT_TRUE(metric.name != nullptr && metric.label != nullptr && metric.read != nullptr);
    EXPECT_TRUE(names.insert(metric.name).second) << metric.name;
    if (!metric.diff) continue;
    ASSERT_TRUE(metric.diff->baseline_key != nullptr && metric.diff->noun != nullptr);
    EXPECT_TRUE(baseline_keys.insert(metric.diff->baseline_key).second) << metric.name;
    EXPECT_TRUE(metric.aggregate != analysis::Aggregate::none) << metric.name;
  }
}

TEST(MetricTable, EveryMemberOfTotalsHasARow) {
  EXPECT_EQ(analysis::total_metrics().size() * sizeof(std::uint64_t), sizeof(analysis::Totals));
}

}  // namespace
}  // namespace gpuharness::test
