#include "tool/ctest/batch_plan.hpp"

#include <algorithm>
#include <map>

#include "tool/ctest/cmake_code.hpp"
#include "tool/ctest/last_failures.hpp"

namespace gpuharness::ctest {
namespace {

/// Returns whether the project asks for batches and the user has not turned them off.
bool wants_batches(const RunFacts& facts) {
  return std::ranges::any_of(facts.programs, [](const Program& program) {
    return program.has_batches && program.settings.allow_batches;
  });
}

bool allows_batches(const RunFacts& facts) {
  return wants_batches(facts) && facts.command_line.option_without_batches.empty();
}

os::Strings notices_without_batches(const RunFacts& facts) {
  if (!wants_batches(facts)) return {};
  const std::string& option = facts.command_line.option_without_batches;
  return {"Every case runs in its own process, and not in a batch, because of " +
          (option.empty() ? "a failure to list the tests in advance" : option) + "."};
}

os::Strings notices_of_obstacles(const std::vector<Entry>& entries, const CommandLine& line) {
  std::map<std::string, os::Strings> by_obstacle;
  for (const Entry& entry : entries) {
    const SurveyedTest& test = *entry.tests.front();
    // A disabled test does not run at all.
    if (entry.obstacle.empty() || entry.obstacle == "the property DISABLED") continue;
    if (is_selected(test, line)) by_obstacle[entry.obstacle].push_back(test.name);
  }
  os::Strings notices;
  for (const auto& [obstacle, names] : by_obstacle) {
    const std::string others = os::counted(names.size() - 1, "other case", "other cases");
    notices.push_back(names.front() + (names.size() > 1 ? " and " + others + " run" : " runs") +
                      " outside batches because of " + obstacle + ".");
  }
  return notices;
}

std::vector<Entry> entries_of_run(const Survey& survey, const RunFacts& facts) {
  if (allows_batches(facts)) return form_entries(survey, facts);
  std::vector<Entry> entries;
  entries.reserve(survey.size());
  for (const SurveyedTest& test : survey) entries.push_back({.tests = {&test}});
  return entries;
}

BatchPlan plan_without_survey(const RunFacts& facts) {
  BatchPlan plan{.notices = notices_without_batches(facts)};
  // The numbers of a run with batches would select other tests. An empty log selects them all.
  if (!facts.last_failures.empty() && !facts.last_failures[0].tests.empty() &&
      needs_survey(facts)) {
    plan.renumbered_failures.emplace();
    plan.notices.emplace_back("Every test runs again, because the failed ones cannot be found.");
  }
  return plan;
}

}  // namespace

bool needs_survey(const RunFacts& facts) {
  return allows_batches(facts) || (!facts.last_failures.empty() &&
                                   std::ranges::any_of(facts.programs, &Program::has_batches));
}

BatchPlan plan_batches(const RunFacts& facts) {
  if (!facts.survey) return plan_without_survey(facts);
  const std::vector<Entry> entries = entries_of_run(*facts.survey, facts);
  BatchPlan plan;
  if (facts.last_failures.empty()) {
    for (const Entry& entry : entries) {
      if (entry.is_batch) plan.batches.push_back(make_batch(entry, facts));
    }
  } else {
    plan = plan_rerun(*facts.survey, entries, facts);
  }
  plan.notices = allows_batches(facts) ? notices_of_obstacles(entries, facts.command_line)
                                       : notices_without_batches(facts);
  return plan;
}

std::string registration_code(const Batch& batch) {
  os::Strings properties{"PROPERTIES"};
  for (const auto& [name, value] : batch.properties) {
    properties.insert(properties.end(), {name, value});
  }
  // The first call puts the batch's name into the CMake variable that the others are given.
  const BatchName& name = batch.name;
  return code_of(Call{"_gpuharness_name_batch",
                      {name.usual, name.if_usual_is_selected, name.if_usual_is_not_selected}}) +
         code_with_variable({"add_test", batch.command}, "batch") +
         code_with_variable({"set_tests_properties", properties}, "batch");
}

}  // namespace gpuharness::ctest
