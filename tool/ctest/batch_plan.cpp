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

BatchPlan without_batches(const RunFacts& facts, const std::string& cause) {
  if (!wants_batches(facts)) return {};
  const std::string& option = facts.command_line.option_without_batches;
  return {.notices = {"Every case runs in its own process, and not in a batch, because of " +
                      (option.empty() ? cause : option) + "."}};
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

std::vector<Batch> make_batches(const std::vector<Entry>& entries, const RunFacts& facts,
                                bool is_narrowed) {
  std::vector<Batch> batches;
  for (const Entry& entry : entries) {
    if (entry.is_batch) batches.push_back(make_batch(entry, facts, is_narrowed));
  }
  return batches;
}

/// ctest reruns the tests that have the numbers of the last failures, whatever they are by now. So
/// the run must have batches if, and only if, the run that failed had them.
BatchPlan plan_rerun(const Survey& survey, const std::vector<Entry>& entries,
                     const RunFacts& facts) {
  const Numbering numbering = numbering_of(facts.last_failures, survey, entries, facts);
  if (numbering == Numbering::of_cases ||
      (numbering == Numbering::of_either && !allows_batches(facts))) {
    return without_batches(facts, "--rerun-failed after a run without batches");
  }
  BatchPlan plan{.batches = make_batches(entries, facts, true)};
  // ctest disregards -R here. It narrows the batches only if it did so when they failed.
  if (!facts.command_line.include.empty() &&
      !are_named_in(facts.last_failures, plan.batches, survey)) {
    plan.batches = make_batches(entries, facts, false);
  }
  if (!allows_batches(facts)) {
    plan.notices = {"--rerun-failed keeps the batches, because CTest has recorded their numbers."};
  }
  return plan;
}

}  // namespace

bool needs_survey(const RunFacts& facts) {
  return allows_batches(facts) || (!facts.last_failures.empty() &&
                                   std::ranges::any_of(facts.programs, &Program::has_batches));
}

BatchPlan plan_batches(const RunFacts& facts) {
  if (!facts.survey) return without_batches(facts, "a failure to list the tests in advance");
  const std::vector<Entry> entries = form_entries(*facts.survey, facts);
  if (!facts.last_failures.empty()) return plan_rerun(*facts.survey, entries, facts);
  return {make_batches(entries, facts, true), notices_of_obstacles(entries, facts.command_line)};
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
