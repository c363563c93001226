#include "tool/ctest/last_failures.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace gpuharness::ctest {
namespace {

using TestsByName = std::map<std::string, const SurveyedTest*>;

/// If the tests of a batch were not kept, all that it may have held are returned.
os::Strings tests_behind(const LastFailure& failure, const TestsByName& tests) {
  if (!failure.tests.empty()) return failure.tests;
  const std::string& name = failure.name;
  if (tests.contains(name)) return {name};
  for (auto dots = name.find(".."); dots != std::string::npos; dots = name.find("..", dots + 1)) {
    const auto first = tests.find(name.substr(0, dots));
    const auto last = tests.find(name.substr(dots + 2));
    if (first == tests.end() || last == tests.end()) continue;
    os::Strings between;
    for (const SurveyedTest* test = first->second; test <= last->second; ++test) {
      between.push_back(test->name);
    }
    return between;
  }
  return {};
}

}  // namespace

BatchPlan plan_rerun(const Survey& survey, const std::vector<Entry>& entries,
                     const RunFacts& facts) {
  TestsByName tests;
  for (const SurveyedTest& test : survey) tests.emplace(test.name, &test);
  std::vector<LastFailure> renumbered;
  std::set<std::string> failed;
  for (const LastFailure& failure : facts.last_failures) {
    const os::Strings names = tests_behind(failure, tests);
    failed.insert(names.begin(), names.end());
    // A test that is gone keeps its number, as it does in plain CTest.
    if (std::ranges::none_of(names, [&](const auto& name) { return tests.contains(name); })) {
      renumbered.push_back(failure);
    }
  }

  BatchPlan plan;
  std::size_t number = 0;
  for (const Entry& entry : entries) {
    // CTest gives no number to an entry that -E excludes.
    if (!std::ranges::all_of(entry.tests, &SurveyedTest::matches_exclude)) ++number;
    std::vector<const SurveyedTest*> running;
    for (const SurveyedTest* test : entry.tests) {
      if (!failed.contains(test->name)) continue;
      // No test has the number 0, so an excluded failure only stays on record.
      if (test->matches_exclude) renumbered.push_back({0, test->name, {test->name}});
      if (!test->matches_exclude) running.push_back(test);
    }
    if (entry.is_batch) plan.batches.push_back(make_rerun_batch(entry, running, facts));
    if (running.empty()) continue;
    const std::string& first = running.front()->name;
    renumbered.push_back(entry.is_batch ? LastFailure{number, plan.batches.back().name.usual,
                                                      plan.batches.back().running}
                                        : LastFailure{number, first, {first}});
  }
  plan.renumbered_failures = std::move(renumbered);
  return plan;
}

}  // namespace gpuharness::ctest
